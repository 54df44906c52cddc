import gc
import threading
import time
import weakref
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest

from markerscope.core.errors import UserError
from markerscope.core.recipe import Recipe
from markerscope.dashboard import jobs
from markerscope.dashboard import workspace as module
from markerscope.dashboard.server.visitors import Visitors
from markerscope.dashboard.workspace import Workspace
from support.cohorts import simulated
from support.saved import small_work


def endless(progress):
    while True:
        progress(0.5, "working")
        time.sleep(0.01)


@pytest.fixture
def workspace():
    workspace = Workspace()
    yield workspace
    workspace.clear()


def test_saved_work_joins_open_work_without_replacing_any(workspace):
    first, second = small_work(0), small_work(1)
    second.recipes["test"] = Recipe(seed=5)
    for saved in (first, second, first, second):
        workspace.adopt(saved)
    assert {name: cohort.hash for name, cohort in workspace.cohorts.items()} == {
        "test": first.cohorts["test"].hash,
        "test (2)": second.cohorts["test"].hash,
    }
    assert (workspace.cohort.name, workspace.recipe.seed) == ("test (2)", 5)
    assert {s.name: s.terms[0].coefficient for s in workspace.signatures.values()} == {
        "mine": 0.1,
        "mine (2)": 1.1,
    }
    assert len(workspace.cutoffs) == len(workspace.analyses) == 2
    assert len(first.cohorts) == len(first.cutoffs) == 1


@pytest.mark.parametrize("let_go", [Workspace.clear, lambda workspace: workspace.remove("test")])
def test_clearing_or_closing_stops_jobs_and_frees_the_table(workspace, let_go):
    workspace.adopt(small_work())
    table = weakref.ref(workspace.cohort.table)
    workspace.memo("kept", lambda: workspace.cohort)
    job = workspace.job(("slow",), "Slow", endless)
    let_go(workspace)
    job.wait(10)
    gc.collect()
    assert job.cancelled
    assert table() is None


def test_a_result_that_arrives_after_a_clear_is_not_kept(workspace):
    workspace.memo("late", lambda: workspace.clear() or "old")
    assert workspace.memo("late", lambda: "new") == "new"


def test_a_tab_replaces_its_own_job_but_not_another_tabs(workspace, monkeypatch):
    def ask(tab, setting):
        monkeypatch.setattr(module, "get_script_run_ctx", lambda **_: SimpleNamespace(session_id=tab))
        return workspace.job(("map", setting), "Map", endless)

    started = [ask("a", 1), ask("b", 2), ask("a", 3)]
    assert [job.running for job in started] == [False, True, True]


def test_threads_share_one_job_and_lose_no_cohort(workspace):
    cohorts, together = [simulated(n=10, markers=3, seed=seed) for seed in range(8)], threading.Barrier(8)

    def tab(cohort):
        together.wait()
        workspace.add(cohort)
        assert [workspace.memo(n, lambda n=n: n) for n in range(300)] == list(range(300))
        return workspace.job(("same",), "Same", endless)

    with ThreadPoolExecutor(8) as pool:
        assert len(set(pool.map(tab, cohorts))) == 1
    assert {cohort.hash for cohort in workspace.cohorts.values()} == {cohort.hash for cohort in cohorts}


def test_a_demo_runs_two_jobs_at_once_and_stops_long_ones(monkeypatch):
    monkeypatch.setenv("MARKERSCOPE_DEMO", "1")
    monkeypatch.setattr(jobs, "DEMO_SECONDS", 0.3)
    working, most = set(), []

    def work(progress):
        working.add(progress)
        most.append(len(working))
        try:
            endless(progress)
        finally:
            working.remove(progress)

    started = [jobs.Job("Slow", work) for _ in range(4)]
    for job in started:
        job.wait(30)
        assert isinstance(job.error, UserError)
        assert "Slow was stopped" in str(job.error)
    assert (len(most), max(most)) == (4, 2)


def test_a_workspace_lasts_while_a_tab_is_open_and_for_the_stated_time_after():
    visitors, closed = Visitors(keep_seconds=600), []
    mine, other = (visitors.workspace(name, f"{name}'s tab", Workspace) for name in ("me", "other"))
    mine.adopt(small_work())
    assert visitors.workspace("me", "reloaded", Workspace) is mine is not other
    start = time.monotonic()

    assert visitors.sweep(start + 5000, {"reloaded"}.__contains__, closed.append)
    assert closed == ["me's tab", "other's tab"]
    assert visitors.workspace("other", "new", Workspace) is not other
    visitors.sweep(start + 5599, lambda tab: False, closed.append)
    assert mine.cohort
    visitors.sweep(start + 5601, lambda tab: False, closed.append)
    assert mine.cohort is None


def test_a_demo_keeps_only_its_latest_absent_visitors():
    visitors = Visitors(keep_seconds=600, demo=True)
    held = [visitors.workspace(f"{n:02}", f"tab {n}", Workspace) for n in range(60)]
    visitors.sweep(time.monotonic() + 100, "tab 0".__eq__, lambda tab: None)
    assert [n for n, workspace in enumerate(held) if workspace.generation] == list(range(1, 10))
