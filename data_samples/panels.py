"""Named sets of markers that a cohort can be restricted to."""

VIRAL_GENES = (
    *("IFI27", "JUP", "LAX1", "HK3", "TNIP1", "GPAA1", "CTSB", "CEACAM1", "ZDHHC19", "NMRK1"),
    *("GNA15", "BATF", "C3AR1", "ATOSA", "TGFBI", "MTCH1", "RPGRIP1", "HLA-DPB1", "DEFA4", "CD163"),
    *("RGS1", "PER1", "HIF1A", "SELENOP", "IFTAP", "CIT", "LY86", "TST", "KCNJ2"),
)
"""The 29 host-response genes that Buturovic et al. chose their six from, by current symbol."""

PANELS: dict[str, tuple[str, ...]] = {"viral-29": VIRAL_GENES}
