"""What a recipe did, as sentences for a methods section."""

from collections import Counter
from collections.abc import Iterator

from markerscope.core.cohort.draft import counted
from markerscope.core.discovery.problem import candidates
from markerscope.core.discovery.result import Discovery
from markerscope.core.discovery.results.resplit import Resplit
from markerscope.core.discovery.results.search import FAMILY_WORDS
from markerscope.core.discovery.selectors import ElasticNetSelector
from markerscope.core.discovery.splitting import TRAINING_SHARE
from markerscope.core.errors import listed
from markerscope.core.preprocess.normalise import STEP_NAMES
from markerscope.core.recipe import Harmonisation, Imputation, Recipe

FILLS: dict[Imputation, str] = {
    "median": "the marker's median",
    "minimum": "the marker's minimum",
    "neighbours": "the mean of the most similar patients",
}
_HARMONISING: dict[Harmonisation, str] = {
    "none": "The studies were not harmonised.",
    "coconut": "The studies were harmonised by COCONUT, which fits ComBat to their healthy controls.",
    "combat": "The studies were harmonised by ComBat, without the outcome.",
    "standardise": "The studies were harmonised by standardising each marker within each study.",
}


def preparation(run: Discovery) -> Iterator[str]:
    recipe = run.recipe
    if steps := [STEP_NAMES[step.method] for step in run.signature.normalisation]:
        yield f"Samples were normalised once, without the outcome: {listed(steps)}."
    if recipe.log_skewed:
        yield "Markers with a long upper tail were put on a log scale."
    if run.cohort.studies is not None:
        yield _HARMONISING[run.harmonisation]
    yield (
        f"Markers that were constant or over {recipe.max_missing:.0%} missing were dropped. Other missing "
        f"values took {FILLS[recipe.impute]}, and each marker was centred and scaled."
    )


def modelling(run: Discovery) -> Iterator[str]:
    recipe = run.recipe
    if recipe.selector == "fixed":
        when = "before" if recipe.prespecified else "after"
        yield f"The panel ({listed(recipe.panel, 50)}) was chosen by the authors {when} seeing this cohort."
    else:
        among = "The comparators and numeric covariates were among them." if recipe.with_scores else ""
        yield (
            f"There were {counted(len(candidates(run.cohort, recipe)), 'candidate marker')}. {among}"
        ).strip()
        yield _selection(recipe)
    tried = Counter(run.search.families)
    if tried.total() > 1:
        kinds = listed(f"{FAMILY_WORDS[family]} ({count:,})" for family, count in tried.items())
        merit = "AUROC" if recipe.rank_by == "auroc" else "deviance"
        yield (
            f"An inner cross-validation, with the selection repeated, ranked these settings by {merit}: "
            f"{kinds}."
        )
    yield f"The final model was fitted to all patients: {run.model}."
    yield (
        "Balanced class weights were among the settings, and no resampling was used for class imbalance."
        if recipe.vary_penalty
        else "No class weights or resampling were used for class imbalance."
    )
    yield "It gives a risk at the cohort's prevalence, with a spread set on the inner held-out predictions."


def _selection(recipe: Recipe) -> str:
    most = f"up to {counted(recipe.size, 'marker')}"
    if recipe.selector != "stability":
        how = {
            "elastic-net": f"those with the largest standardised weights in an elastic net (α = "
            f"{ElasticNetSelector.alpha}) that held {ElasticNetSelector.surplus} times as many",
            "correlation": "those most correlated with the outcome",
            "forward": "adding in turn the one that most lowered the cross-validated deviance",
        }
        return f"Selection kept {most}, {how[recipe.selector]}."
    kept = {
        "top": f"{most}, the most often chosen",
        "threshold": f"the markers that both chose in over {recipe.threshold:.0%} of subsamples",
        "quartile": "the markers in the upper quartile of both",
    }
    return f"For selection, {subsampling(recipe)}. It kept {kept[recipe.keep]}."


def subsampling(recipe: Recipe) -> str:
    return (
        f"LASSO and an elastic net (α = 0.5) were fitted to {recipe.subsamples:,} stratified subsamples of "
        f"{recipe.subsample_share:.0%} of the patients, each at the penalty with the fewest misclassified in "
        f"{recipe.penalty_folds}-fold cross-validation"
    )


def nesting(run: Discovery, tried: int | None) -> Iterator[str]:
    recipe, repeats = run.recipe, run.held_out.repeats
    again = f", repeated {len(repeats):,} times" if repeats is not None and len(repeats) > 1 else ""
    scheme = {
        "random": f"stratified {recipe.folds}-fold cross-validation",
        "grouped": f"cross-validation in up to {recipe.folds} folds of whole studies",
        "loso": "leaving out one study at a time",
    }
    learnt = "and tuning" if recipe.selector == "fixed" else "selection and tuning"
    yield (
        f"Performance was estimated by {scheme[run.scheme]}{again}. Imputation, scaling, {learnt} were "
        "redone within each training set, and one patient's samples stayed in one fold."
    )
    if run.harmonisation != "none" and run.scheme != "random":
        yield "A held-out study was harmonised on its own samples, without their outcomes."
    yield from run.caveats
    if run.hand_picked:
        yield "The choice of markers could not be redone, so the estimate is optimistic."
    if tried:
        yield f"{counted(tried, 'run')} {'was' if tried == 1 else 'were'} tried on this cohort."


def splitting(result: Resplit) -> str:
    recipe = result.recipe
    how = (
        f"Its markers ({listed(result.markers, 50)}) were fixed, and missing values took "
        f"{FILLS[recipe.impute]}, once for all patients. The null shuffles outcomes within each training "
        "and test set."
        if result.markers
        else f"Preparation and selection were redone within each training set. {_selection(recipe)}"
    )
    return (
        f"A plain logistic model was fitted to {TRAINING_SHARE:.0%} of the patients and tested on the "
        f"rest, in {result.repeats:,} unstratified splits (seed {recipe.seed}). {how}"
    )
