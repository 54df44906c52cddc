import streamlit as st

from markerscope.core.explore.enrichment import enrich
from markerscope.dashboard.views.pathways import gene_list, library, results
from markerscope.dashboard.widgets.background import background
from markerscope.dashboard.widgets.layout import answer, open_page

workspace = open_page("What biology do the markers share?")
headline = st.container()
chosen = gene_list.pick(workspace)
row = st.container(horizontal=True, vertical_alignment="bottom")
sets = library.pick(workspace, row)
if chosen and not chosen.genes:
    with headline:
        answer("Type or paste some genes to see which pathways they share. The list stays on this machine.")
elif chosen and sets:
    with row:
        measured = gene_list.pick_background(workspace, chosen)
    genes = chosen.genes
    key = ("enrich", genes, sets.key, measured)
    result = background(
        workspace, key, "Testing gene sets", lambda _: enrich(genes, sets, background=measured)
    )
    if result:
        with headline:
            answer(result.summary, "neutral" if len(result.significant) else "caution")
        results.show(result, chosen.cohort)
