"""Opens whatever a user names: files, a bundled sample, a public cohort or a GEO series."""

from pathlib import Path
from typing import Any

from markerscope.core.cohort.cohort import Cohort
from markerscope.core.cohort.load import load
from markerscope.core.cohort.options import ReadOptions
from markerscope.core.cohort.overrides import overridden
from markerscope.core.cohort.plan import Plan
from markerscope.core.cohort.readers.files import Source, Upload
from markerscope.core.cohort.shaping import replay
from markerscope.core.errors import UserError, listed
from markerscope.core.progress import Progress, portion, silent
from markerscope.data_samples import geo
from markerscope.data_samples.catalogue import PUBLIC
from markerscope.data_samples.download import fetch
from markerscope.data_samples.samples import GLOSSES, SAMPLES

_MAKE_OUTCOME = ("outcome", "grades", "threshold", "mods")


def open_cohort(
    *data: Source,
    plan: Plan | None = None,
    progress: Progress = silent,
    ask_outcome: bool = True,
    **option_keywords: Any,
) -> Cohort:
    """Open files, or the name of a sample, a public cohort or a GEO series, and replay `plan`'s steps.

    `option_keywords` are fields of `ReadOptions`, and win over the plan's. A public cohort or series is
    downloaded once. A file wins over a cohort of the same name.
    """
    plan = plan or Plan()
    options = ReadOptions.checked(option_keywords).over(plan.options)
    # A step that makes the outcome settles any doubt about it.
    ask_outcome = ask_outcome and not any(step.kind in _MAKE_OUTCOME for step in plan.steps)
    names = [str(item) for item in data if not (isinstance(item, Upload) or _is_data(Path(item), str(item)))]
    for name in names:
        if not (name in SAMPLES or name in PUBLIC or geo.is_accession(name)):
            raise UserError(
                f"There is no file named {name}. Besides files, you can open a GEO series (GSE and its "
                f"number) or one of {listed([*SAMPLES, *PUBLIC], 20)}."
            )
        if len(data) > 1 and not geo.is_accession(name):
            raise UserError(f"{name} is a whole cohort, and can't be combined with other data.")
    if not names:
        cohort = load(*data, options=options, progress=progress, ask_outcome=ask_outcome)
    elif len(data) == 1:
        cohort = open_named(names[0], options=options, progress=progress, ask_outcome=ask_outcome)
    else:
        files = [
            file for item in data for file in (geo.files(str(item), progress) if item in names else [item])
        ]
        cohort = load(*files, options=options, progress=progress, ask_outcome=ask_outcome)
        cohort = cohort.but(sources=tuple(getattr(item, "name", str(item)) for item in data))
    return replay(cohort, plan.steps) if plan.steps else cohort


def _is_data(path: Path, name: str) -> bool:
    """A folder is data too, unless it merely shares a cohort's name."""
    return path.is_file() or (path.exists() and name not in SAMPLES and name not in PUBLIC)


def open_named(
    name: str, *, options: ReadOptions | None = None, progress: Progress = silent, ask_outcome: bool = True
) -> Cohort:
    """A sample, a public cohort or a GEO series. `name` is never taken for a path."""
    options = options or ReadOptions()
    if name in SAMPLES:
        return overridden(SAMPLES[name].build().but(sources=(name,), glosses=GLOSSES), options)
    if name in PUBLIC:
        return _public(name, options, progress)
    files = geo.files(name, portion(progress, 0, 0.6))
    cohort = load(*files, options=options, progress=portion(progress, 0.6, 1), ask_outcome=ask_outcome)
    accession = name.upper()
    return cohort.but(name=accession, sources=(accession,), credit=f"NCBI GEO series {accession}.")


def _public(name: str, options: ReadOptions, progress: Progress) -> Cohort:
    entry = PUBLIC[name]
    share = 0.6 / len(entry.files)
    paths = [
        fetch(url, sha256=sha256, progress=portion(progress, i * share, (i + 1) * share))
        for i, (url, sha256) in enumerate(entry.files.items())
    ]
    preset = entry.options
    if options.per_patient and "Timepoint" in preset.only:
        preset = preset.but(only={})
    released = {*options.markers, *options.exclude}
    against = [*options.against, *(column for column in preset.against if column not in released)]
    try:
        cohort = load(
            *paths, options=options.over(preset), against=against, progress=portion(progress, 0.6, 1)
        )
        if not options.given() and (cohort.n, cohort.events) != entry.size:
            raise UserError(f"{name} should have {entry.size[0]} patients, {entry.size[1]} with the event.")
    except UserError as error:
        if options.given():
            raise
        raise UserError(f"{error} Delete {listed(paths)}, and fetch {listed(entry.files)} again.") from None
    plan = cohort.plan.but(options=options)
    as_published = (cohort.roles.outcome, cohort.roles.event) == (preset.outcome, preset.positive)
    glosses = dict(zip(cohort.outcome_names, entry.outcome_names, strict=True)) if as_published else {}
    return cohort.but(name=name, sources=(name,), credit=entry.credit, plan=plan, glosses=glosses)
