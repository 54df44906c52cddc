"""What people type in a cell that has no value. All are in lower case."""

BLANK = frozenset(
    {
        "",
        "na",
        "n/a",
        "n.a.",
        "n.a",
        "nan",
        "nat",
        "<na>",
        "null",
        "\\n",
        ".",
        "..",
        "-",
        "--",
        "---",
        "–",
        "?",
    }
    | {"\N{EM DASH}", "#n/a", "#na", "#value!", "#div/0!", "#num!", "#ref!", "#null!", "#name?", "#nv"}
)
"""Missing in any column."""

NOT_KNOWN = BLANK | frozenset(
    {"unknown", "unk", "not known", "missing", "none", "nd", "n.d.", "n/d", "nk", "nr", "tbd", "pending"}
    | {"not done", "not available", "not applicable", "not recorded", "not reported", "not measured"}
    | {"no data", "lost", "lost to follow-up", "lost to follow up", "ltfu", "withdrawn", ":", "/", "*", "??"}
)
"""Missing among numbers or outcomes; elsewhere these may be categories."""

NO_RESULT = NOT_KNOWN | frozenset(
    {"haemolysed", "hemolysed", "hemolyzed", "clotted", "qns", "insufficient", "insufficient sample"}
    | {"no sample", "error", "fail", "failed", "invalid", "cancelled", "canceled", "inf", "-inf", "+inf"}
    | {"undetermined", "no ct", "**", "***", "####"}
)
"""Missing among numbers."""
