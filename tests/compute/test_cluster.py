"""Searches on a real Dask cluster, on loopback."""

import operator
import os
import socket
import sys
from contextlib import closing, nullcontext

import pytest
from distributed import LocalCluster

from knncli import Session
from knncli.compute import cluster
from knncli.compute.arrays import ComputeError

from helpers import cli, gaussian


@pytest.fixture(scope="module")
def local_cluster(tmp_path_factory):
    with LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address=None,
        local_directory=tmp_path_factory.mktemp("dask"),
    ) as running:
        yield running


@pytest.mark.parametrize(
    ("columns", "options"), [(3, "mahalanobis"), (20, ""), (12, "measure(Jaccard)")]
)
def test_results_are_identical(local_cluster, columns, options):
    gaussian(1500, columns).round(0).clip(lower=0).to_csv("data.csv", index=False)
    command = (
        f"discrim knn x* in 1/1200, group(y) k(5) lootable {options}; estat classtable in 1201/l"
    )
    remote = cli("--scheduler", local_cluster.scheduler_address, "-d", "data.csv", command)
    assert remote.returncode == 0, remote.stderr
    assert remote.stdout == cli("-d", "data.csv", command).stdout


def test_finding_filling_and_scoring_are_identical(local_cluster):
    frame = gaussian(1500, 8)
    frame.assign(x0=frame.x0.mask(frame.index % 9 == 0)).to_csv("data.csv", index=False)
    command = (
        "knnimpute x*, replace; knnfind std(x*), k(2) by(y) generate(n); "
        "knnfind geo(x0 x1), k(1) generate(m); knnoutlier x*, lof generate(s); export delimited -"
    )
    remote = cli("--scheduler", local_cluster.scheduler_address, "-d", "data.csv", command)
    assert remote.returncode == 0, remote.stderr
    assert remote.stdout == cli("-d", "data.csv", command).stdout


def test_workers_share_the_candidates_of_a_search(local_cluster):
    frame = gaussian(300)
    command = "discrim knn x*, group(y) k(1/9) measure(l1 l2) relevance(none eta)"
    session = Session(frame)
    jobs = []
    with closing(cluster.Cluster(local_cluster.scheduler_address)) as remote:
        share = remote.sharing
        remote.sharing = lambda job: jobs.append(job) or share(job)
        session._workspace.workers.cluster = remote
        assert session.run(command).text == Session(frame).run(command).text
    # One job for each of five outer folds, and one for all the rows.
    assert sum(hasattr(job, "trial") for job in jobs) == 6


def test_a_worker_dies_during_the_search(local_cluster):
    frame, command = gaussian(12_000, 20), "discrim knn x*, group(y) k(5) lootable"
    session, killed = Session(frame), []
    with closing(cluster.Cluster(local_cluster.scheduler_address)) as remote:
        victim = next(iter(remote.client.run(os.getpid).values()))

        def kill_once(share):
            if not killed:
                killed.append(os.kill(victim, 9))

        session._workspace.workers.cluster = remote
        session._workspace.workers.progress = lambda: nullcontext(kill_once)
        assert session.run(command).text == Session(frame).run(command).text
        assert victim not in remote.client.run(os.getpid, on_error="ignore").values()


def test_a_worker_dies_as_the_search_ends(local_cluster):
    with closing(cluster.Cluster(local_cluster.scheduler_address)) as remote:
        victim = next(iter(remote.client.run(os.getpid, on_error="ignore").values()))
        with remote.sharing(10) as remote_map:
            answers = list(remote_map(operator.add, [1, 2]))
            os.kill(victim, 9)
    assert answers == [11, 12]


def test_unreachable_scheduler(monkeypatch):
    monkeypatch.setattr(cluster, "PATIENCE_SECONDS", 0.5)
    with socket.socket() as bound:  # ours, and not listening
        bound.bind(("127.0.0.1", 0))
        with pytest.raises(ComputeError, match="cannot reach a Dask scheduler"):
            cluster.Cluster(f"tcp://127.0.0.1:{bound.getsockname()[1]}")


def test_the_last_worker_leaves(tmp_path, monkeypatch):
    monkeypatch.setattr(cluster, "PATIENCE_SECONDS", 0.5)
    with (
        LocalCluster(
            n_workers=1,
            processes=False,
            protocol="tcp",
            host="127.0.0.1",
            dashboard_address="127.0.0.1:0",
            scheduler_kwargs={"dashboard": False},
            local_directory=tmp_path,
        ) as running,
        closing(cluster.Cluster(running.scheduler_address)) as remote,
        pytest.raises(ComputeError, match="it has no workers"),
        remote.sharing(10) as remote_map,
    ):
        assert list(remote_map(operator.add, [1])) == [11]
        running.scale(0)
        running.sync(running._correct_state)
        list(remote_map(operator.add, [2]))


def test_the_scheduler_lacks_knncli(local_cluster, monkeypatch):
    gaussian(1500, 20).to_csv("data.csv", index=False)
    monkeypatch.setitem(sys.modules, cluster.__name__, None)  # the scheduler is in this process
    command = "discrim knn x*, group(y) k(5)"
    done = cli("--scheduler", local_cluster.scheduler_address, "-d", "data.csv", command)
    assert (done.returncode, "Traceback" in done.stderr) == (1, False)
    assert "needs a scheduler and running workers" in done.stderr
