"""One visitor's work. Results are kept under keys that hold the cohort's hash, so none can go stale."""

import copy
import dataclasses
import threading
from collections import OrderedDict
from collections.abc import Callable, Container, Hashable
from dataclasses import dataclass, field
from typing import Any, TypeVar

from streamlit.runtime.scriptrunner import get_script_run_ctx

from markerscope.core.cohort.cohort import Cohort
from markerscope.core.discovery.result import Discovery
from markerscope.core.evaluation.validation import Validation
from markerscope.core.progress import Progress
from markerscope.core.recipe import Recipe
from markerscope.core.signature import Signature
from markerscope.core.workspace.saved import Analysis, SavedWork
from markerscope.dashboard.jobs import Job

T = TypeVar("T")

_KEPT_RESULTS = 64
_SAVED_FIELDS = [saved.name for saved in dataclasses.fields(SavedWork)]


@dataclass
class Workspace(SavedWork):
    """What a file saves, with the jobs and results in memory. The visitor's tabs share it across threads."""

    jobs: dict[tuple[Hashable, ...], Job[Any]] = field(default_factory=dict)
    generation: int = 0
    """Goes up when the contents are swapped, which tells each tab to drop what its widgets remember."""
    _results: OrderedDict[Hashable, Any] = field(default_factory=OrderedDict)
    _lock: threading.RLock = field(default_factory=threading.RLock, compare=False, repr=False)

    @property
    def cohort(self) -> Cohort | None:
        return self.cohorts.get(self.active or "")

    @property
    def recipe(self) -> Recipe:
        return self.recipes.get(self.active or "", Recipe())

    @recipe.setter
    def recipe(self, recipe: Recipe) -> None:
        self.recipes[self.active or ""] = recipe

    @property
    def run(self) -> Discovery | None:
        """The finished run of the current recipe on the current cohort."""
        return self.run_of(self.recipe)

    def run_of(self, recipe: Recipe, cohort: Cohort | None = None) -> Discovery | None:
        """On `cohort`, by default the current one."""
        cohort = cohort or self.cohort
        if cohort is None:
            return None
        return next(
            (run for run in self.runs if run.cohort.hash == cohort.hash and run.recipe == recipe), None
        )

    def look_at(self, key: str) -> Analysis | None:
        """A kept result, which becomes the latest: reports take the latest of each kind."""
        with self._lock:
            if key in self.analyses:
                self.analyses[key] = self.analyses.pop(key)
            return self.analyses.get(key)

    def keep_validation(self, signature: Signature, validation: Validation | None) -> None:
        """As the latest of this model, whatever its name and cut-offs."""
        if validation:
            self.analyses[f"validate\n{signature.model_key}"] = validation
        else:
            self.analyses.pop(f"validate\n{signature.model_key}", None)

    def add(self, cohort: Cohort, *, activate: bool = True) -> Cohort:
        """Keep a newly opened cohort. One that differs from an open namesake gets a numbered name."""
        with self._lock:
            name = _free_name(
                cohort.name, self.originals, lambda name: self.originals[name].hash == cohort.hash
            )
            if name not in self.originals:
                self.cohorts[name] = self.originals[name] = cohort.but(name=name)
            if activate or self.active is None:
                self.active = name
            return self.cohorts[name]

    def update(self, cohort: Cohort) -> None:
        """Replace an open cohort with a reshaped one of the same name."""
        with self._lock:
            self.originals.setdefault(cohort.name, cohort)  # another tab may have closed it
            self.cohorts[cohort.name] = cohort

    def remove(self, name: str) -> None:
        """Close a cohort, with the runs that no other open cohort shares."""
        with self._lock:
            for kept in (self.cohorts, self.originals, self.recipes):
                kept.pop(name, None)
            self.runs = [run for run in self.runs if run.cohort.name != name or self.holds(run.cohort)]
            self.analyses = {
                key: analysis
                for key, analysis in self.analyses.items()
                if all(cohort.name != name or self.holds(cohort) for cohort in _cohorts_in(analysis))
            }
            self.forget_results()
            if self.active == name:
                self.active = next(reversed(self.cohorts), None)

    def holds(self, cohort: Cohort) -> bool:
        return any(held.hash == cohort.hash for held in self.cohorts.values())

    def snapshot(self) -> SavedWork:
        """A copy that other tabs and jobs can't change while it is being written."""
        with self._lock:
            return SavedWork(**{name: copy.copy(getattr(self, name)) for name in _SAVED_FIELDS})

    def adopt(self, saved: SavedWork) -> None:
        """Add saved work to what is open. A cohort or signature whose name is taken gets a numbered one."""
        with self._lock:
            for name in saved.cohorts:
                self._adopt_cohort(saved, name)
            for name in saved.signatures:
                self._adopt_signature(saved, name)
            known = {(run.cohort.hash, run.recipe.to_json()) for run in self.runs}
            self.runs += [run for run in saved.runs if (run.cohort.hash, run.recipe.to_json()) not in known]
            self.cutoffs |= saved.cutoffs
            self.rules = {key: rule for key, rule in self.rules.items() if key not in saved.cutoffs}
            self.rules |= saved.rules
            self.analyses |= saved.analyses
            self.answers |= saved.answers
            self.choices |= saved.choices
            self.generation += 1

    def _adopt_cohort(self, saved: SavedWork, name: str) -> None:
        def state(work: SavedWork, name: str) -> tuple[str, str, Recipe]:
            return work.cohorts[name].hash, work.originals[name].hash, work.recipes.get(name, Recipe())

        free = _free_name(name, self.cohorts, lambda taken: state(self, taken) == state(saved, name))
        for kept, offered in ((self.cohorts, saved.cohorts), (self.originals, saved.originals)):
            kept[free] = offered[name] if free == name else offered[name].but(name=free)
        if name in saved.recipes:
            self.recipes[free] = saved.recipes[name]
        if name == saved.active or self.active is None:
            self.active = free

    def _adopt_signature(self, saved: SavedWork, name: str) -> None:
        def named(free: str) -> Any:
            return saved.signatures[name] if free == name else saved.signatures[name].but(name=free)

        free = _free_name(name, self.signatures, lambda taken: self.signatures[taken] == named(taken))
        self.signatures[free] = named(free)

    def clear(self) -> None:
        """Stop every job and let go of everything."""
        with self._lock:
            self.forget_results()
            vars(self).update(vars(SavedWork()))
            self.generation += 1

    def forget_results(self) -> None:
        """Stop every job and drop what can be computed again."""
        with self._lock:
            for job in self.jobs.values():
                job.cancel()
            self.jobs.clear()
            self._results = OrderedDict()

    def memo(self, key: Hashable, compute: Callable[[], T]) -> T:
        """Compute something quick once. `key` must hold all that the result depends on."""
        with self._lock:
            results = self._results
            if key in results:
                results.move_to_end(key)
                return results[key]
        result = compute()
        with self._lock:
            results[key] = result
            if len(results) > _KEPT_RESULTS:
                results.popitem(last=False)
        return result

    def job(self, key: tuple[Hashable, ...], label: str, work: Callable[[Progress], T]) -> Job[T]:
        """The job under `key`, started if need be.

        It replaces a running job of the same kind, `key[0]`, unless another tab is waiting for that one.
        """
        context = get_script_run_ctx(suppress_warning=True)
        tab = context.session_id if context else None
        with self._lock:
            if key not in self.jobs:
                for other, job in list(self.jobs.items()):
                    if other[0] == key[0] and job.running and job.tab == tab:
                        self.jobs.pop(other).cancel()
                finished = [other for other, job in self.jobs.items() if not job.running]
                for other in finished[:-_KEPT_RESULTS]:
                    del self.jobs[other]
                self.jobs[key] = Job(label, work)
            self.jobs[key].tab = tab
            return self.jobs[key]

    def running_jobs(self) -> list[Job[Any]]:
        with self._lock:
            return [job for job in self.jobs.values() if job.running]


def _free_name(name: str, taken: Container[str], same: Callable[[str], bool]) -> str:
    """`name`, numbered if something different already has it."""
    free, number = name, 1
    while free in taken and not same(free):
        number += 1
        free = f"{name} ({number})"
    return free


def _cohorts_in(result: Any) -> list[Cohort]:
    if isinstance(result, Cohort):
        return [result]
    if dataclasses.is_dataclass(result):
        result = tuple(getattr(result, part.name) for part in dataclasses.fields(result))
    return [cohort for part in result for cohort in _cohorts_in(part)] if isinstance(result, tuple) else []
