"""Real public cohorts: where their publishers keep them, and how to read them."""

from dataclasses import dataclass

from markerscope.core.cohort.options import ReadOptions

GITHUB = "https://raw.githubusercontent.com"
GEO = "https://ftp.ncbi.nlm.nih.gov/geo"

_WUHAN = f"{GITHUB}/HAIRLAB/Pre_Surv_COVID_19/c5befb16fd9a7e5fc9d92a9afba83c3c3148600f/data"
_WUHAN_CREDIT = "Yan et al. 2020; github.com/HAIRLAB/Pre_Surv_COVID_19 (MIT licence)."
_ALBANY = f"{GEO}/series/GSE157nnn/GSE157103"


@dataclass(frozen=True)
class PublicCohort:
    title: str
    description: str
    credit: str
    files: dict[str, str | None]
    """From address to SHA-256. GEO may repack its files, so those have none."""
    options: ReadOptions
    size: tuple[int, int]
    """Patients and events, which show that files with no SHA-256 are the right ones."""
    outcome_names: tuple[str, str]
    """Plain words for no event and for the event, which the files give as codes."""


PUBLIC = {
    "trauma": PublicCohort(
        "Trauma and organ dysfunction",
        "61 injured patients, with immune markers at three times. Against NISS, ISS and PS14.",
        "From “Machine learning for the detection of early immunological markers as predictors of "
        "multi-organ dysfunction”; github.com/InFlamUOB/NSDTraumaMODS (no licence stated).",
        {
            f"{GITHUB}/InFlamUOB/NSDTraumaMODS/04b227c37c8a8f30e836a7c5ca3089fecdbda595/"
            "FinalDatasetPS14.csv": ("a6d20af833256c85fce191bc7dc94a8c0bd0910086212e8c380cfab5b1d81421")
        },
        ReadOptions(outcome="Label", positive="Y"),
        (61, 35),
        ("no MODS", "MODS"),
    ),
    "albany": PublicCohort(
        "COVID-19 in Albany",
        "100 patients, leukocyte RNA-seq and ventilation. Against SOFA, APACHE II and CRP.",
        "Overmyer et al. 2021; NCBI GEO series GSE157103.",
        {
            f"{_ALBANY}/matrix/GSE157103_series_matrix.txt.gz": None,
            f"{_ALBANY}/suppl/GSE157103_genes.tpm.tsv.gz": None,
        },
        ReadOptions(
            outcome="mechanical ventilation",
            positive="yes",
            against=("sofa", "apacheii", "crp (mg/l)"),
            direction={"crp (mg/l)": "higher"},
            only={"disease state": "COVID-19"},
        ),
        (100, 42),
        ("no ventilation", "mechanical ventilation"),
    ),
    "wuhan": PublicCohort(
        "COVID-19 in Wuhan",
        "375 patients, their first laboratory values and death in hospital. Against IL-6.",
        _WUHAN_CREDIT,
        {
            f"{_WUHAN}/time_series_375_prerpocess_en.xlsx": (
                "a9b4f468ca2d9d99fa5d943512d932b722797aba6ee1025cc1811c5b749c6cdf"
            )
        },
        ReadOptions(outcome="outcome", positive="1"),
        (375, 174),
        ("survival", "death"),
    ),
    "wuhan-test": PublicCohort(
        "COVID-19 in Wuhan, test set",
        "110 later patients with three of the markers, for validating a signature.",
        _WUHAN_CREDIT,
        {
            f"{_WUHAN}/time_series_test_110_preprocess_en.xlsx": (
                "8fe296c0e778cc4485f4ea31d625f467398d2a0bb1f7eb41e001291c037192ef"
            )
        },
        ReadOptions(outcome="outcome", positive="1"),
        (110, 13),
        ("survival", "death"),
    ),
    "race": PublicCohort(
        "Septic shock (RACE trial)",
        "69 patients, cytokines at enrolment and death by day 28. Against SOFA and IL-6.",
        "Jennaro et al. 2023; github.com/UMichNMR-Metabolomics (GPL-3 licence).",
        {
            f"{GITHUB}/UMichNMR-Metabolomics/Pertubed-Host-Metabolism-Metabolic-Clustering-in-Septic-Shock/"
            "7ca0df06198005335d1284d4c9de6d11bbc14578/Data/RACE_CytokineData.csv": (
                "e59709ab555171045d798c4be269293d73672bbd055d7139874767ca00563ded"
            )
        },
        ReadOptions(outcome="Mortality28", positive="1", only={"Timepoint": "T0"}),
        (69, 29),
        ("survival to day 28", "death by day 28"),
    ),
}
