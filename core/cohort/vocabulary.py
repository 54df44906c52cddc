"""What column names say about columns. Patterns are searched for in `words(name)`."""

import re
from collections.abc import Iterable

import pandas as pd

from markerscope.core.errors import UserError, listed

_BOUNDARY = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[^\W\d])(?=\d)|(?<=\d)(?=[^\W\d])|[\W_]+")
_ACCENTS = str.maketrans("àáâãäçèéêëíîïñóôõöúûü", "aaaaaceeeeiiinoooouuu")
_LEGEND = re.compile(r"(?<![\w.])(\d\d?) ?= ?([^\W\d][^,;/=()\[\]]*?)(?= *(?:[,;/)\]]|\d\d? ?=|$))")
_NUMBERED = r"( ?(id|no|nr|num|number|code|name|identifier))"

PATIENT = (
    rf"^((patient(en)?|pat|pt|subject|subj|participant|person|individual|donor|case){_NUMBERED}"
    r"|((n|no|id) )?(patient|paciente|paziente)|subject|participant|person|individual|donor|record id"
    r"|mrn|pid|usubjid|uniquepid|uhid|nhc|(hosp|hospital|nhs) (no|number))$"
)
SAMPLE = rf"^((sample|specimen){_NUMBERED}?|id|geo accession|accession|gsm|barcode|name|file( ?name)?)$"
STUDY = rf"^(study|data ?set|cohort|series|gse|trial){_NUMBERED}?$"
SITE = rf"^(site|cent(er|re)|hospital){_NUMBERED}?$"
TIME = (
    r"^((sampl(e|ing) |study |collection |draw |lab |test |re |visit )?"
    r"(time ?point|time|date ?time|date|day|hour|week|month|visit)s?( (no|number|h|hours|days))?|tp)$"
)
TIME_LIKE = (
    r"\b(date|datum|fecha|day|tag|jour|visit|time ?point|zeitpunkt|timestamp|event name)\b|charttime"
    r"|\b(time|hours|days) (since|from|after|post)\b"
)
"""The time of a sample, provided that it changes between one patient's rows."""
AGE = (
    r"^((patient|anchor|admission) )?(age|alter|edad|idade|eta|leeftijd)"
    r"( (in )?(years?|yrs?|y|months?))?( at .+)?$"
)
SEX = r"^((patient )?(sex[eo]?|gender|geschlecht|geslacht|sesso)( code| m f)?|m f|(is )?(male|female))$"
COMORBIDITY = r"\b(charlson|elixhauser)\b"
CONTROL = r"^(is )?(healthy|control|healthy control|hc)$"
SEVERITY = r"^((disease|clinical|who) )?(severity|grade)( (grade|class|group|level))?$"
CODED = (
    r"^(cent(er|re)|hospital|ward|country|region|blood group|platform|arm|treatment|group|diagnosis|mechanism"
    r"|genotype|pathogen|organism|virus|smok(er|ing))$|\b(code|type|category|aetiology|etiology|complete)$"
    r"|\b(site|source|focus|location|race|ethnicity|mode|method|reason|cause|special(i)?ty)\b"
    r"|\b(smoking|marital|employment|vaccination|insurance) status$"
)
"""Whole numbers under these names stand for categories."""
BOOKKEEPING = (
    r"\b(id|identifier|barcode|plate|box|rack|batch|lane|slide|freezer|aliquot|date|dob|birth|timestamp"
    r"|postcode|zip|phone|mrn|dose|dilution|(injection|run) order|(total|mapped) reads|library size)\b"
    r"|^(age|unnamed)\b|^(row|col|column|well|position|index|run|order|fold|replicate|year|no|nr|n|number|case"
    r"|bed|room|rin|l?lo[dq])( ?(no|nr|num|number|\d+))?$|\b(hospital|nhs|record|serial|s|sl|ip|lab) "
    r"(no|number)\b|\b(admission|enrol+ment|collection|sampl(e|ing)) (time|year|day)\b|stay seq$"
    r"|^(cage|experiment|operator|encounter|admit year)$"
    r"|(patient|subject|stay|hospital|ward|sample|visit|encounter|admission)id$|^$"
)
_DEATH = (
    r"died|dead|deceased|mort|expired?|non ?survivor|vital status|verstorben|tod|deces|decede|exitus|muerte"
    r"|fallecido|obito|decesso|overleden"
)
LATER = (
    rf"\b({_DEATH}|outcome|label|los|stay|surviv(e|ed|al|ors?|ing)|alive|follow ?up|fu|futime|duration"
    r"|censor\w*|readmi\w*|vfds?|hfds?|pfs|pfi|dfs|dfi|dss|rfs|efs|ttp|mods|m ?rs|rankin|gose?|dispo(sition)?"
    r"|costs?|charges|sejour|estancia|degenza)\b|discharge|mortalit|^dias\b"
    r"|(dauer|(ungs|intensiv|liege|haus)tage)$|\bto (recovery|event|resolution|extubation)\b"
    r"|\bfree days?\b|(^|[a-z] )days\b|\b(time|days?|hours|weeks|months|years) (to|until|of death|on|in)\b"
    r"|\bdeath( (day|time))?$|^os( |$)|^(icu|itu)$|\b(icu|itu|hospital|vent\w*|mv) (days?|hours|hrs|time)$"
    r"|^(peak|nadir|final|last|delta) [a-z]{2}|\b((icu|itu|hosp)los|survtime|tte|cpc)\b"
    r"|\bventilation (h|d)$"
)
_NOT_LATER = re.compile(
    r"(days|duration|time|hours) (since|of|from) (symptoms?|onset|illness)"
    r"|(symptoms?|illness) (duration|days)|dead space|time in range"
    r"|(predicted|expected) ?\w* ?mortality|mortality (risk|score)|stay id"
    r"|peak (\w+ )?(flow|pressure|area|height|vo)|delta neutrophil|probability of survival"
)
"""Phrases that look like later events, and are known at the start."""
HIGHER_IS_WORSE = (
    r"\b(q?sofa(d|day|score)?|n?iss|apache\w*|saps\w*|igs|news|mews|curb|psi|pelod|prism|pim|meld|wfns|cvi"
    r"|euroscore|nihss|oasis|lods|timi|grace|child pugh|predicted ?\w* ?mortality)\b"
)
LOWER_IS_WORSE = (
    r"\b(ps 1\d|triss|gcs|glasgow coma|rts|karnofsky|mmse|apgar|aspects|probability of survival)\b"
)
CYCLES = r"\bc[qt]\b"
"""PCR cycles: the less there is, the more it takes."""
SCORE = r"(^|\w\w |\d )score\b"
IL6 = (
    r"^((serum|plasma|baseline|admission) )?(il|interleu[ck]in[ae]?) 6"
    r"( (serum|plasma|level|value|conc|concentration|baseline|admission))?( [pn]g ?(per )?m? ?l)?$"
)
AFTER_BASELINE = (
    r"\b(t|d|day|h|hour) ([2-9]|\d\d+)\b|\b(48|72|96) (h|hrs?|hours)\b"
    r"|\b(max|maximum|peak|worst|delta|change|final|last|discharge)\b"
)
OUTCOMES = (
    r"^(primary |clinical )?(outcome|label|event|endpoint|target|y|class)$",
    rf"\b({_DEATH}|death|mortalit(y|e|at|ad)|mortalidade?)\b",
    r"\b(surviv(ed|or|al)|alive|outcome|endpoint)\b",
    r"\b(mods|mof|ards|mace|severe|ventilat(ed|ion)|intubat(ed|ion)|relapse|recurrence|progression"
    r"|respon(se|der)|deteriorat\w+)\b|^(status|case|sepsis( 3)?|septic shock|os|event \w+)$|^aki\b",
    r"^(icu|itu)( admission)?$|^(sample )?(group|diagnosis|disease( state| status)?|condition|phenotype)$",
)
"""Names of outcomes, the likeliest first."""
HISTORY = r"\b(history|previous|prior|family|choice|definition|cause|date|predicted)\b|(^|[a-z] )days\b"
GENE_COLUMNS = (
    r"^((gene|hgnc|official gene) )?symbols?$|^(gene names?|genesymbol|ilmn gene)$",
    r"^(genes?|gene assignment)$",
    r"^(entrez( gene)?( ?id)?|gene ?id|ensembl( gene)?( id)?)$",
)
FEATURE = (
    r"^(id ref|(probe( ?set)?|feature|transcript|protein|analyte|marker|biomarker|metabolite|test|assay"
    r"|parameter|variable)s?( (id|name))?|target name)$|" + "|".join(GENE_COLUMNS)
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
    text = str(name)
    if "=" in text:
        text = _LEGEND.sub(" ", text)
    return " ".join(_BOUNDARY.sub(" ", text).lower().translate(_ACCENTS).split())


def legend(name: str) -> dict[str, str]:
    """The codes that a name explains, as "Outcome (1=alive, 0=dead)" does."""
    return dict(_LEGEND.findall(name))


class Names:
    """Column names, ready to be searched by meaning."""

    def __init__(self, columns: Iterable[str]) -> None:
        index = pd.Index(list(columns), dtype="str")
        self._words = pd.Series([words(name) for name in index.tolist()], index=index, dtype="str")

    def like(self, *patterns: str) -> list[str]:
        """The names that any of the patterns is found in."""
        pattern = "|".join(patterns).replace("(", "(?:")
        return self._words.index[self._words.str.contains(pattern).to_numpy()].tolist()

    def known_later(self) -> list[str]:
        """The names of what is known only once the outcome is."""
        return [name for name in self.like(LATER) if re.search(LATER, _NOT_LATER.sub("", words(name)))]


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
