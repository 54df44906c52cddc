"""The current discovery, for any page that needs it."""

from markerscope.core.discovery.result import Discovery
from markerscope.core.progress import Progress
from markerscope.dashboard.settings import settings
from markerscope.dashboard.widgets.background import background
from markerscope.dashboard.widgets.layout import need_cohort
from markerscope.dashboard.workspace import Workspace


def current_run(workspace: Workspace) -> Discovery | None:
    """The run of the current recipe on the open cohort, or None while its progress is showing."""
    cohort, recipe = need_cohort(workspace, outcome=True), workspace.recipe
    if run := workspace.run:
        return run
    scheduler, jobs = settings().scheduler, settings().jobs

    def work(progress: Progress) -> Discovery:
        from markerscope.core.discovery.discover import discover
        from markerscope.core.parallel import cluster

        with cluster(scheduler):
            run = discover(cohort, recipe, progress=progress, jobs=jobs)
        progress(1, "")
        workspace.runs.append(run)
        return run

    return background(workspace, ("discover", cohort.hash, recipe.to_json()), "Finding a signature", work)
