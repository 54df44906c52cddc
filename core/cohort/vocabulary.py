"""What column names say about columns. Patterns are searched for in `words(name)`."""

import re
from collections.abc import Iterable

import pandas as pd

from markerscope.core.errors import UserError, listed

_BOUNDARY = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[^\W\d])(?=\d)|(?<=\d)(?=[^\W\d])|[\W_]+")
_NUMBERED = r"( ?(id|no|nr|num|number|code|name|identifier))"

PATIENT = (
    rf"^((patient|pat|pt|subject|subj|participant|person|individual|donor|case){_NUMBERED}"
    r"|patient|subject|participant|person|individual|donor|record id|mrn|pid|usubjid|id patient)$"
)
SAMPLE = rf"^((sample|specimen){_NUMBERED}?|id|geo accession|accession|gsm|barcode|name|file( ?name)?)$"
STUDY = rf"^(study|data ?set|cohort|series|gse|trial){_NUMBERED}?$"
TIME = (
    r"^((sampl(e|ing) |study |collection |draw |lab |test |re |visit )?"
    r"(time ?point|time|date ?time|date|day|hour|week|month|visit)s?( (no|number|h|hours|days))?|tp)$"
)
AGE = r"^(patient )?age( (in )?(years?|yrs?|y|months?))?( at \w+)?$"
SEX = r"^((patient )?(sex|gender)( code| m f)?|(is )?(male|female))$"
COMORBIDITY = r"\b(charlson|elixhauser)\b"
CONTROL = r"^(is )?(healthy|control|healthy control|hc)$"
SEVERITY = r"^((disease|clinical|who) )?(severity|grade)( (grade|class|group|level))?$"
CODED = (
    r"^(site|cent(er|re)|hospital|ward|country|region|race|ethnicity|blood (group|type)|platform|arm"
    r"|treatment|group|diagnosis|mechanism|genotype|pathogen|organism|virus|source)$"
    r"|\b(code|type|category|aetiology|etiology)$"
)
BOOKKEEPING = (
    r"\b(id|identifier|barcode|plate|box|rack|batch|lane|slide|freezer|aliquot|date|dob|birth|timestamp"
    r"|postcode|zip|phone|mrn|dose)\b|^(age|unnamed)\b|^(row|col|column|well|position|index|run|order|fold"
    r"|replicate|year|no|nr|n|number)( ?(no|nr|num|number|\d+))?$|\b(hospital|nhs|record|serial) "
    r"(no|number)\b|\b(admission|enrol+ment|collection|sampl(e|ing)) (time|year|day)\b|^$"
)
LATER = (
    r"\b(outcome|label|los|stay|discharged?|surviv\w*|mortality|died|dead|deceased|alive|follow ?up|futime"
    r"|duration|censor\w*|readmi\w*|vfds?|hfds?|pfs|dfs|mods)\b|\bfree days?\b|(^|[a-z] )days\b"
    r"|\b(time|days?|hours) (to|until|of death|on|in)\b|\bdeath( (day|time))?$|^os( |$)|^(icu|itu)$"
    r"|\b(icu|itu|hospital|vent\w*) (days?|hours|time)$"
)
HIGHER_IS_WORSE = r"\b(q?sofa(d|day|score)?|n?iss|apache\w*|saps\w*|news|mews|curb|psi|pelod|prism|meld|wfns|cvi|euroscore)\b"
LOWER_IS_WORSE = r"\b(ps 1\d|triss|gcs|glasgow coma|rts|karnofsky|mmse|probability of survival)\b"
SCORE = r"\bscore\b"
IL6 = (
    r"^((serum|plasma|baseline|admission) )?(il|interleukine?) 6"
    r"( (serum|plasma|level|value|conc|concentration|baseline|admission))?( [pn]g (per )?m? ?l)?$"
)
AFTER_BASELINE = (
    r"\b(t|d|day|h|hour) ([2-9]|\d\d+)\b|\b(48|72|96) (h|hrs?|hours)\b"
    r"|\b(max|maximum|peak|worst|delta|change|final|last|discharge)\b"
)
OUTCOMES = (
    r"^(primary |clinical )?(outcome|label|event|endpoint|target|y|class)$",
    r"\b(died|death|dead|deceased|mortality|mort|expired?|non ?survivor|vital status)\b",
    r"\b(surviv(ed|or|al)|alive|outcome|endpoint)\b",
    r"\b(mods|mof|ards|severe|ventilat(ed|ion)|intubat(ed|ion)|relapse|recurrence|progression|respon(se|der)"
    r"|deteriorat\w+)\b|^(status|case|sepsis|septic shock|aki|event \w+)$",
    r"^(icu|itu)( admission)?$|^(sample )?(group|diagnosis|disease( state| status)?|condition|phenotype)$",
)
"""Names of outcomes, the likeliest first."""
HISTORY = r"\b(history|previous|prior|family|choice|definition|cause|date|days)\b"
GENE_COLUMNS = (
    r"^((gene|hgnc|official gene) )?symbols?$|^(gene names?|genesymbol|ilmn gene)$",
    r"^(genes?|gene assignment)$",
    r"^(entrez( gene)?( ?id)?|gene ?id|ensembl( gene)?( id)?)$",
)
FEATURE = (
    r"^(id ref|(probe( ?set)?|feature|transcript|protein|analyte|marker|biomarker|metabolite|test|assay"
    r"|parameter|variable)s?( (id|name))?)$|" + "|".join(GENE_COLUMNS)
)
CLINICAL = (
    r"^(alt|ast|alp|ggt|ldh?|ck|cpk|ckmb|(hs ?)?crp|pct|esr|bun|cr|(e ?)?gfr|wbc|rbc|plt|hb|hgb|hct|mcv|mch"
    r"|rdw|mpv|inr|pt|a?ptt|(nt ?pro ?)?bnp|tn[it]|psa|cea|afp|tsh|pth|ldl|hdl|tg|bmi|hr|rr|map|sbp|dbp|temp"
    r"|ph|be|na|k|cl|ca|mg|nlr|alb|lac|fib|ef|cad|copd|ckd|dm|htn|mi|af|hiv|d ?dimer"
    r"|s ?p?a? ?o 2|fi ?o 2)$"
)
"""Laboratory and bedside abbreviations, many of which are also the names of genes."""


def gene_column(columns: Iterable[str]) -> str | None:
    """The column of an annotation table that best names genes."""
    names = Names(columns)
    return next((name for pattern in GENE_COLUMNS for name in names.like(pattern)), None)


def words(name: object) -> str:
    """A name in lower-case words: "Mortality28" gives "mortality 28", and "PatientID" "patient id"."""
    return " ".join(_BOUNDARY.sub(" ", str(name)).lower().split())


class Names:
    """Column names, ready to be searched by meaning."""

    def __init__(self, columns: Iterable[str]) -> None:
        index = pd.Index(list(columns), dtype="str")
        self._words = pd.Series([words(name) for name in index.tolist()], index=index, dtype="str")

    def like(self, *patterns: str) -> list[str]:
        """The names that any of the patterns is found in."""
        pattern = "|".join(patterns).replace("(", "(?:")
        return self._words.index[self._words.str.contains(pattern).to_numpy()].tolist()


def means(name: object, pattern: str) -> bool:
    return re.search(pattern, words(name)) is not None


def find_column(table: pd.DataFrame, name: str, where: str) -> str:
    """The column that a user means, whatever its case and spacing."""
    if name in table.columns:
        return name
    wanted = "".join(name.casefold().split())
    alike = [column for column in table.columns.tolist() if "".join(column.casefold().split()) == wanted]
    if len(alike) != 1:
        raise UserError(f"{where} has no column named {name!r}. Its columns are {listed(table.columns, 12)}.")
    return alike[0]
