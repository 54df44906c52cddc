"""One visitor's work. Results are kept under keys that hold the cohort's hash, so none can go stale."""

from collections import OrderedDict
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from typing import Any, TypeVar

from markerscope.core.cohort.cohort import Cohort
from markerscope.core.discovery.result import Discovery
from markerscope.core.progress import Progress
from markerscope.core.recipe import Recipe
from markerscope.core.signature import Cutoffs, Signature
from markerscope.dashboard.jobs import Job

T = TypeVar("T")

_KEPT_RESULTS = 64


@dataclass
class Workspace:
    cohorts: dict[str, Cohort] = field(default_factory=dict)
    """By name, as shaped."""
    originals: dict[str, Cohort] = field(default_factory=dict)
    """By name, as opened: undoing a step replays the others on these."""
    active: str | None = None
    recipes: dict[str, Recipe] = field(default_factory=dict)
    """The recipe in use for each cohort name."""
    runs: list[Discovery] = field(default_factory=list)
    signatures: dict[str, Signature] = field(default_factory=dict)
    """Locked, loaded or typed, by name."""
    cutoffs: dict[str, Cutoffs] = field(default_factory=dict)
    """Those that the user tuned, by `Scores.key`."""
    analyses: dict[str, Any] = field(default_factory=dict)
    """Slow results that are saved with the workspace, under keys that hold all they depend on."""
    jobs: dict[tuple[Hashable, ...], Job[Any]] = field(default_factory=dict)
    _results: OrderedDict[Hashable, Any] = field(default_factory=OrderedDict)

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
        cohort, recipe = self.cohort, self.recipe
        if cohort is None:
            return None
        return next(
            (run for run in self.runs if run.cohort.hash == cohort.hash and run.recipe == recipe), None
        )

    def add(self, cohort: Cohort, *, activate: bool = True) -> Cohort:
        """Keep a newly opened cohort. One that differs from an open namesake gets a numbered name."""
        name, copy = cohort.name, 1
        while name in self.originals and self.originals[name].hash != cohort.hash:
            copy += 1
            name = f"{cohort.name} ({copy})"
        if name not in self.originals:
            self.cohorts[name] = self.originals[name] = cohort.but(name=name)
        if activate or self.active is None:
            self.active = name
        return self.cohorts[name]

    def update(self, cohort: Cohort) -> None:
        """Replace an open cohort with a reshaped one of the same name."""
        self.cohorts[cohort.name] = cohort

    def remove(self, name: str) -> None:
        for kept in (self.cohorts, self.originals, self.recipes):
            kept.pop(name, None)
        self.runs = [run for run in self.runs if run.cohort.name != name]
        self.forget_results()
        if self.active == name:
            self.active = next(reversed(self.cohorts), None)

    def forget_results(self) -> None:
        """Stop every job and drop what can be computed again."""
        for job in self.jobs.values():
            job.cancel()
        self.jobs.clear()
        self._results.clear()

    def memo(self, key: Hashable, compute: Callable[[], T]) -> T:
        """Compute something quick once. `key` must hold all that the result depends on."""
        if key not in self._results:
            self._results[key] = compute()
            if len(self._results) > _KEPT_RESULTS:
                self._results.popitem(last=False)
        self._results.move_to_end(key)
        return self._results[key]

    def job(self, key: tuple[Hashable, ...], label: str, work: Callable[[Progress], T]) -> Job[T]:
        """The job under `key`, started if need be. It replaces a running job of the same kind, `key[0]`."""
        if key not in self.jobs:
            for other, job in list(self.jobs.items()):
                if other[0] == key[0] and job.running:
                    self.jobs.pop(other).cancel()
            finished = [other for other, job in self.jobs.items() if not job.running]
            for other in finished[:-_KEPT_RESULTS]:
                del self.jobs[other]
            self.jobs[key] = Job(label, work)
        return self.jobs[key]
