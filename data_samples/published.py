"""Marker sets from the two papers, as unweighted signed scores. Neither is its authors' model."""

from pathlib import Path

from markerscope.core.errors import UserError, listed
from markerscope.core.preprocess.frozen import FrozenNormalisation
from markerscope.core.scoring.typed import weighted_sum
from markerscope.core.signature import Origin, Signature

PUBLISHED: dict[str, Signature] = {
    "viral-six": weighted_sum(
        "Viral six (signed score)",
        dict.fromkeys(["DEFA4", "BATF", "HK3"], 1 / 3) | dict.fromkeys(["TGFBI", "LY86", "HLA-DPB1"], -1 / 3),
        standardise=True,
        origin=Origin(
            kind="published",
            outcome="severe viral infection",
            note="The six genes of Buturovic et al., 'A 6-mRNA host response whole-blood classifier trained "
            "on pre-pandemic data accurately predicts severity in COVID-19 and other acute viral "
            "infections'. Their weights are unpublished, so this is not the authors' model: it is the mean "
            "of three genes that rise with severity minus the mean of three that fall, each standardised "
            "within the study on the log scale.",
            datasets=("GSE101702", "GSE103842", "GSE38900", "GSE66099", "GSE77087"),
        ),
    ).but(normalisation=(FrozenNormalisation(method="log", on_import=True),)),
    "trauma-three": weighted_sum(
        "Trauma three (signed score)",
        dict.fromkeys(["MONO %_T1", "CD63 (MedFI)_T3", "Decrease_CD62L + FMLF (MedFI)_T3"], -1 / 3),
        standardise=True,
        origin=Origin(
            kind="published",
            outcome="multi-organ dysfunction after trauma",
            note="The three markers of 'Machine learning for the detection of early immunological markers as "
            "predictors of multi-organ dysfunction'. This is not the authors' model: all three are lower "
            "in patients who develop it, so the score is minus their mean, each standardised within the "
            "study.",
            n=61,
            events=35,
            datasets=("trauma", "FinalDatasetPS14"),
        ),
    ),
}


def open_signature(source: str | Path) -> Signature:
    """A signature file, or a published signature by name."""
    if Path(source).is_file():
        return Signature.load(source)
    if source not in PUBLISHED:
        raise UserError(f"{source} is neither a file nor a published signature ({listed(PUBLISHED)}).")
    return PUBLISHED[str(source)]
