"""The TRIPOD+AI items (Collins et al. 2024, BMJ 385:e078378), paraphrased, against what a report holds."""

from collections.abc import Iterator, Mapping

import pandas as pd

from markerscope.core.evaluation.validation import Validation
from markerscope.core.report.document import Block, Table, Text
from markerscope.core.report.evidence import Evidence

TITLE = "TRIPOD+AI checklist"
COVERED, PARTLY, AUTHORS, NOT_APPLICABLE = "Covered", "In part", "Authors", "Not applicable"

# Number | topic | the sections that address it, if any | what the authors must supply, if anything.
_ITEMS = """
1 | Title | | Say that a model is developed or tested, for whom, and for which outcome.
2 | Abstract | | Write it, following TRIPOD+AI for Abstracts.
3a | Clinical context | | Why the model is needed, and which models exist.
3b | Intended use | | The patients, the users, and the point in their care.
3c | Health inequalities | | Any that are known between groups of people.
4 | Objectives | | The aims, and whether they are development, evaluation or both.
5a | Sources of data | Methods | The design, why these data, and whom they represent.
5b | Dates | | When recruitment began and ended, and when follow-up ended.
6a | Setting | | The level of care, and the number and location of centres.
6b | Eligibility | Patients | The criteria that applied before the table was made.
6c | Treatments | | Those given, and how the analysis allows for them.
7 | Data preparation | Data checks, Methods | Earlier processing, and whether it was alike across groups.
8a | Outcome | Methods | Its clinical definition, time horizon, assessment and rationale.
8b | Outcome assessors | | Who judged it, if it needs judgement.
8c | Blinding of the outcome | | Whether its assessors knew the predictors.
9a | Choice of candidates | Methods | Why these were measured, and any earlier screening.
9b | Predictors | The signature | Units, assays, timing and blinding.
9c | Predictor assessors | | Who judged them, if they need judgement.
10 | Sample size | Methods | How the size was decided, and why it is enough.
11 | Missing data | Patients, Methods | Why values are missing.
12a | Use of the data | Methods |
12b | Handling of predictors | Methods |
12c | Model building and internal validation | Methods | Why this kind of model.
12d | Methods for differences between centres | Methods |
12e | Measures of performance | Methods |
12f | Methods of updating | Methods |
12g | How predictions were computed | The signature, Methods |
13 | Class imbalance | Methods |
14 | Fairness | | Any steps taken to make the model fair, and why.
15 | Output and thresholds | Cut-offs, Methods | The clinical reason for the thresholds.
16 | Development against evaluation data | | Differences in setting, eligibility, outcome and predictors.
17 | Ethics | | The approving body, and consent or its waiver.
18a | Funding | | Its source, and the funders' role.
18b | Competing interests | | Those of every author.
18c | Protocol | | Where to find it, or that there is none.
18d | Registration | | The register and number, or that there is none.
18e | Availability of data | | Whether and how others can get it.
18f | Availability of code | Methods | Where to find the exported recipe.
19 | Patient and public involvement | | What part they took, or that they took none.
20a | Flow of participants | Patients | Earlier exclusions, and the length of follow-up.
20b | Characteristics of participants | Patients | Dates, treatments, and each centre's characteristics.
20c | Evaluation patients against development patients | | Their characteristics side by side.
21 | Numbers in each analysis | Patients, Discrimination |
22 | The full model | The signature | Where to find its file, and any limits on its use.
23a | Performance, with intervals | Discrimination, Calibration and net benefit | Further subgroups.
23b | Performance across centres | Discrimination, External validation |
24 | Results of updating | The signature |
25 | Interpretation | | What the results mean, fairness included, beside earlier studies.
26 | Limitations | Summary, Data checks | Their effect on bias, precision and generalisability.
27a | Poor or missing inputs in use | The signature | How users should judge the quality of a value.
27b | Users' part | | What they must do, and the expertise that it takes.
27c | Next steps | | The research that should follow.
"""
_DEVELOPMENT = {"9a", "12a", "12b", "12c", "13", "15", "22", "27a", "27b"}
_EVALUATION = {"12g", "16", "20c"}
_CENTRES, _UPDATING = {"12d", "23b"}, {"12f", "24"}


def checklist(evidence: Evidence, numbers: Mapping[str, int]) -> pd.DataFrame:
    """`numbers` has the number of each section that the report holds, by title."""
    validations = evidence.of_kind(Validation)
    centres = any(one.column == evidence.cohort.roles.study for one in evidence.subgroups)
    skipped = set(_UPDATING)
    skipped |= set() if evidence.run else _DEVELOPMENT
    skipped |= _EVALUATION if evidence.run and not validations else set()
    # A table without a study column may still hold several centres.
    unknown = set() if centres or any(one.summary for one in validations) else set(_CENTRES)
    unknown |= set() if evidence.run else {"10"}
    unknown |= set() if evidence.signature else {"9b", "12g"}
    rows = []
    for line in _ITEMS.strip().splitlines():
        item, topic, sections, wanted = (part.strip() for part in line.split("|"))
        found = ", ".join(str(numbers[title]) for title in sections.split(", ") if title in numbers)
        if item in skipped:
            rows.append((item, topic, NOT_APPLICABLE, "", ""))
        elif item in unknown or not found:
            rows.append((item, topic, AUTHORS, "", wanted or "Report it, if it applies."))
        else:
            rows.append((item, topic, PARTLY if wanted else COVERED, found, wanted))
    return pd.DataFrame(rows, columns=["Item", "Topic", "Status", "Section", "The authors must supply"])


def tripod(evidence: Evidence, numbers: Mapping[str, int]) -> Iterator[Block]:
    table = checklist(evidence, numbers)
    counts = table["Status"].value_counts().reindex([COVERED, PARTLY, AUTHORS, NOT_APPLICABLE], fill_value=0)
    yield Text(
        f"Of the {len(table)} entries, this report covers {counts[COVERED]} and part of {counts[PARTLY]} "
        f"more. {counts[AUTHORS]} are left to the authors, and {counts[NOT_APPLICABLE]} don't apply to "
        "this analysis."
    )
    note = (
        "The items are paraphrased from Collins et al. (2024), BMJ 385:e078378. A journal will want its "
        "own form."
    )
    yield Table(TITLE, table, note)
