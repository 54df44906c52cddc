"""Applies a user's choice of roles to a cohort that came with its own."""

from markerscope.core.cohort.cohort import Cohort
from markerscope.core.cohort.load import in_column_names
from markerscope.core.cohort.options import ReadOptions
from markerscope.core.cohort.outcome import with_outcome
from markerscope.core.cohort.proposal import with_comparators
from markerscope.core.errors import UserError, listed

_ROLES = {"outcome", "positive", "unknown", "study", "patient", "id", "time"}
_LISTS = {"against", "direction", "markers", "exclude"}


def overridden(cohort: Cohort, given: ReadOptions) -> Cohort:
    if not given.given():
        return cohort
    if unused := set(given.given()) - _ROLES - _LISTS:
        raise UserError(f"{cohort.name} is not read from a file, so {listed(sorted(unused))} can't be set.")
    options, before = in_column_names(given, cohort.table, cohort.name), cohort.roles
    outcome = before.outcome if options.outcome is None else options.outcome
    if not outcome:
        cohort = cohort.but(roles=before.but(outcome=None, event=None))
    elif outcome != before.outcome or options.positive or options.unknown:
        event = options.positive or (before.event if outcome == before.outcome else None)
        cohort = with_outcome(cohort, outcome, event, unknown=options.unknown)
    cohort.matrix([*options.markers, *options.against])
    roles = cohort.roles
    single = {key: getattr(options, key) for key in ("study", "patient", "id", "time")}
    barred = {*options.exclude, *options.against, *single.values(), outcome}
    roles = roles.but(
        **{key: name or None for key, name in single.items() if name is not None},
        markers=tuple(name for name in dict.fromkeys(options.markers or roles.markers) if name not in barred),
        covariates=tuple(name for name in roles.covariates if name not in barred | set(options.markers)),
    )
    kept = [name for name in roles.comparators if name not in {*options.exclude, *options.markers}]
    declared = roles.comparators if roles.event == before.event else {}
    cohort = cohort.but(roles=roles, plan=cohort.plan.but(options=given))
    return with_comparators(
        cohort, [*options.against, *kept], options.but(direction=declared | options.direction)
    )
