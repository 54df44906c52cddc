"""Discoveries and other slow analyses: run in the background, on the cluster if there is one, and kept."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import markerscope.core as ms
from markerscope.core.discovery.result import Discovery
from markerscope.core.progress import Progress
from markerscope.core.recipe import Recipe
from markerscope.core.workspace.saved import Analysis
from markerscope.dashboard.server.warm import await_solver
from markerscope.dashboard.settings import settings
from markerscope.dashboard.widgets.background import background
from markerscope.dashboard.widgets.layout import need_cohort
from markerscope.dashboard.workspace import Workspace

T = TypeVar("T")
Kept = TypeVar("Kept", bound=Analysis)


def current_run(workspace: Workspace, recipe: Recipe | None = None) -> Discovery | None:
    """The run of a recipe (the current one by default) on the open cohort, or None while progress shows."""
    cohort, chosen = need_cohort(workspace, outcome=True), recipe or workspace.recipe
    if run := workspace.run_of(chosen):
        return run
    work = _job(lambda **how: ms.discover(cohort, chosen, **how), lambda run: workspace.runs.append(run))
    return background(workspace, ("discover", cohort.hash, chosen.to_json()), "Finding a signature", work)


def analysis(
    workspace: Workspace, key: tuple[str, ...], label: str, compute: Callable[..., Kept]
) -> Kept | None:
    """A result that saved workspaces keep, or None while progress shows.

    `key` is as for `background`. `compute` is called with `progress` and `jobs`.
    """
    if kept := workspace.look_at("\n".join(key)):
        return cast(Kept, kept)
    work = _job(compute, lambda result: workspace.analyses.update({"\n".join(key): result}))
    return background(workspace, key, label, work)


def is_kept(workspace: Workspace, key: tuple[str, ...]) -> bool:
    return "\n".join(key) in workspace.analyses


def _job(compute: Callable[..., T], keep: Callable[[T], Any]) -> Callable[[Progress], T]:
    server = settings()

    def work(progress: Progress) -> T:
        await_solver(lambda: progress(0, "starting the solver, which takes some seconds the first time"))
        with ms.cluster(server.scheduler):
            result = compute(progress=progress, jobs=server.jobs)
        progress(1, "")  # raises if the workspace was cleared meanwhile
        keep(result)
        return result

    return work
