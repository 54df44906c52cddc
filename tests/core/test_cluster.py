"""A real Dask scheduler and two workers, on loopback."""

import json
import os
import socket
import subprocess
import sys
from pathlib import Path

import numpy as np
import psutil
import pytest
from click.testing import CliRunner
from distributed import Client

import markerscope.core as ms
from markerscope.core.discovery.problem import Problem
from markerscope.core.errors import Unreachable
from markerscope.core.progress import Cancelled
from markerscope.dashboard.cli.main import main
from support.cohorts import simulated

COHORT, RECIPE = simulated(studies=4), ms.Recipe(cv="random", repeats=1)


@pytest.fixture(scope="module")
def dask(tmp_path_factory):
    file, started = tmp_path_factory.mktemp("dask") / "scheduler.json", []
    shared = [
        "--host",
        "127.0.0.1",
        "--no-dashboard",
        "--dashboard-address",
        "127.0.0.1:0",
        "--scheduler-file",
        file,
    ]
    worker = ["worker", "--nthreads", "2", "--no-nanny"]
    try:
        for role in ["scheduler", "--port", "0"], worker, worker:
            started.append(subprocess.Popen([Path(sys.executable).with_name("dask"), *role, *shared]))
        with Client(scheduler_file=str(file), set_as_default=False, timeout=120) as client:
            client.wait_for_workers(2, timeout=120)
            yield client
    finally:
        for process in started:
            process.kill()
            process.wait()


def executed(dask):
    return list(dask.run(lambda dask_worker: dask_worker.state.executed_count).values())


def test_folds_and_permutations_equal_the_local_ones(dask):
    local = ms.discover(COHORT, RECIPE)
    with ms.cluster(dask.scheduler.address):
        remote = ms.discover(COHORT, RECIPE)
        null = ms.permutation_test(remote, shuffles=19).null
    assert all(executed(dask))
    assert np.array_equal(remote.held_out.repeats, local.held_out.repeats)
    assert remote.signature == local.signature
    assert np.array_equal(null, ms.permutation_test(local, shuffles=19).null)


def test_the_cohort_leaves_this_process_once(dask, monkeypatch):
    run, sent = ms.discover(COHORT, RECIPE), []
    monkeypatch.setattr(
        Problem, "__getstate__", lambda problem: sent.append(1) or vars(problem), raising=False
    )
    with ms.cluster(dask.scheduler.address):
        ms.permutation_test(run, shuffles=19)
    assert len(sent) == 1


def test_the_command_gives_the_same_counts(dask):
    def counts(*options):
        result = CliRunner().invoke(
            main, ["stability", "simulated-trauma", "--repeats", "8", "--json", *options]
        )
        return json.loads(result.stdout)["counts"]

    before = sum(executed(dask))
    assert counts("--scheduler", dask.scheduler.address) == counts()
    assert sum(executed(dask)) > before


def test_a_cancel_reaches_the_cluster(dask):
    def cancel(fraction, message):
        if fraction > 0:
            raise Cancelled

    run, before = ms.discover(COHORT, RECIPE), sum(executed(dask))
    with ms.cluster(dask.scheduler.address), pytest.raises(Cancelled):
        ms.permutation_test(run, shuffles=5000, progress=cancel)
    assert sum(executed(dask)) - before < 100


def test_a_worker_killed_midway_changes_nothing(dask):
    run = ms.discover(COHORT, RECIPE)
    victims = [psutil.Process(pid) for pid in dask.run(os.getpid).values()][:1]

    def kill(fraction, message):
        if fraction > 0.2 and victims:
            victims.pop().kill()

    with ms.cluster(dask.scheduler.address):
        null = ms.permutation_test(run, shuffles=30, progress=kill).null
    assert not victims
    assert np.array_equal(null, ms.permutation_test(run, shuffles=30).null)


def test_a_scheduler_that_stops_midway_is_named(dask):
    run = ms.discover(COHORT, RECIPE)
    victims = [psutil.Process(dask.run_on_scheduler(os.getpid))]

    def kill(fraction, message):
        if fraction > 0 and victims:
            victims.pop().terminate()

    with pytest.raises(Unreachable, match="stopped"), ms.cluster(dask.scheduler.address):
        ms.permutation_test(run, shuffles=5000, progress=kill)


def test_an_unreachable_scheduler_is_named():
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{unused.getsockname()[1]}"
        with (
            pytest.raises(ms.UserError, match=f"No Dask scheduler answers at {address}"),
            ms.cluster(address, timeout=1),
        ):
            ms.discover(COHORT, RECIPE)
