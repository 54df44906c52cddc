def assemble(drafts, options):
    return drafts[0]
