"""Session and the estimators leave the host process as they found it."""

import multiprocessing
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from threadpoolctl import threadpool_info

from knncli import KNNClassifier, Session

from helpers import ENVIRONMENT, gaussian

FRAME = gaussian(6000, 6)
X = FRAME.filter(like="x")

# In a process of its own, so that importing knncli is covered too.
HOST = """
import csv, gc, logging, os, signal, sys, threading, warnings
import matplotlib, numpy as np, pandas as pd, psutil, pykdtree.kdtree, sklearn.neighbors
from threadpoolctl import threadpool_info

def state():
    return {
        "recursion": sys.getrecursionlimit(),
        "csv": csv.field_size_limit(),
        "threads": threading.active_count(),
        "libraries": sorted((x["filepath"], x["num_threads"]) for x in threadpool_info()),
        "cpus": [os.sched_getaffinity(thread.id) for thread in psutil.Process().threads()][:1],
        "numpy": (np.geterr(), np.getbufsize()),
        "gc": gc.get_threshold(),
        "environment": dict(os.environ),
        "signals": [signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM)],
        "logging": logging.getLogger("matplotlib").level,
        "pictures": matplotlib.rcParams["font.size"],
    }

before = state()
import knncli
x = np.random.default_rng(0).normal(size=(30_000, 3))
session = knncli.Session(pd.DataFrame(x, columns=list("abc")).assign(y=x[:, 0] > 0))
session.run('''
    export delimited data.csv; import delimited data.csv, clear
    discrim knn a b c, group(y) k(1/5); knnplot k, saving(k.svg); export delimited - in 1/2
''')
knncli.KNNRegressor().fit(x, x[:, 0]).predict(x)
after = state()
print({name: (before[name], after[name]) for name in before if before[name] != after[name]})
"""


@pytest.mark.skipif(sys.platform != "linux", reason="it looks at the CPUs of threads")
def test_the_process_is_left_as_it_was_and_nothing_is_printed():
    done = subprocess.run(
        [sys.executable, "-c", HOST], env=ENVIRONMENT, capture_output=True, text=True
    )
    assert (done.stdout, done.stderr) == ("{}\n", "")


def both_interfaces(k):
    fitted = Session(FRAME).run(f"discrim knn x*, group(y) k({k}) priors(proportional) ties(first)")
    wrong = KNNClassifier(k).fit(X, FRAME.y).predict(X) != FRAME.y
    assert fitted["resubstitution"]["error_rate"] == pytest.approx(wrong.mean())
    return int(wrong.sum())


def test_several_threads_at_once():
    ks = [2, 3, 4, 5, 6, 7]
    expected = [both_interfaces(k) for k in ks]
    libraries = threadpool_info()
    shared_session = Session(FRAME)
    shared_model = KNNClassifier().fit(X, FRAME.y)
    with ThreadPoolExecutor(6) as pool:
        counts = pool.map(lambda k: shared_session.run(f"count in 1/{k}")["N"], ks)
        classes = pool.map(lambda _: shared_model.predict(X).tolist(), ks)
        assert list(pool.map(both_interfaces, ks)) == expected
    assert list(counts) == ks
    assert list(classes) == [shared_model.predict(X).tolist()] * len(ks)
    assert threadpool_info() == libraries


@pytest.mark.skipif(sys.platform != "linux", reason="only there is fork safe")
@pytest.mark.filterwarnings("ignore:.*use of fork")
def test_after_a_fork():
    expected = both_interfaces(3)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(both_interfaces, [3]).get(timeout=60) == expected
