"""Race imputation, outlier factors, places and sparse rows against scikit-learn, in Python.

    python tests/benchmarks/neighbor_jobs.py [--only TEXT] [--runs 3] [--scale 1]

Each contestant runs in a fresh process. Seconds are those of the fit and the answer, without
imports; memory is the peak of the whole process. It needs scikit-learn, and a Unix system.
"""

import argparse
import json
import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from typing import NamedTuple

import numpy as np

# A setting that is this many times slower than the best needs no second run to prove it.
FAR_BEHIND = 1.5


def table(random, rows, columns):
    return random.normal(size=(max(round(rows), 50), columns))


def table_with_gaps(random, rows):
    x = table(random, rows, 20)
    x[random.random(x.shape) < 0.1] = np.nan
    return x


def places(random, rows):
    """Spread evenly over the globe, in radians."""
    x, y, z = table(random, rows, 3).T
    return np.column_stack([np.arctan2(z, np.hypot(x, y)), np.arctan2(y, x)])


def documents(random, rows):
    """TF-IDF of a hundred words each, out of 30,000 whose frequencies follow Zipf's law."""
    from scipy import sparse
    from sklearn.feature_extraction.text import TfidfTransformer

    rows = round(rows)
    chances = 1 / np.arange(1, 30_001)
    words = random.choice(30_000, rows * 100, p=chances / chances.sum())
    cells = (np.arange(rows).repeat(100), words)
    counts = sparse.csr_matrix((np.ones(len(words)), cells), shape=(rows, 30_000))
    return TfidfTransformer().fit_transform(counts)


def similar_documents(library, known, new, **settings):
    return library.NearestNeighbors(metric="cosine", **settings).fit(known).kneighbors(new)


def impute(library, x, **settings):
    return library.KNNImputer(**settings).fit_transform(x)


def outlier_factors(library, x, **settings):
    return library.LocalOutlierFactor(**settings).fit(x).negative_outlier_factor_


def nearest_places(library, known, new, **settings):
    search = library.NearestNeighbors(n_neighbors=1, metric="haversine", **settings)
    return search.fit(known).kneighbors(new)


class Job(NamedTuple):
    """`data` takes a generator and the scale. `settings` are scikit-learn's, each tried in turn."""

    name: str
    data: Callable
    work: Callable
    module: str = ""
    settings: tuple[dict, ...] = ()
    target: str = ""


def threaded(*algorithms):
    return tuple({"algorithm": algorithm, "n_jobs": -1} for algorithm in algorithms)


JOBS = [
    Job(
        "impute 20,000 x 20",
        lambda random, scale: [table_with_gaps(random, 20_000 * scale)],
        impute,
        "sklearn.impute",
        ({},),  # it has no choice of method or threads
        "15x",
    ),
    Job(
        "outlier factor 100,000 x 10",
        lambda random, scale: [table(random, 100_000 * scale, 10)],
        outlier_factors,
        "sklearn.neighbors",
        threaded("brute", "kd_tree", "ball_tree"),
        "4x",
    ),
    Job(
        "nearest of 100,000 places for 1,000,000",
        lambda random, scale: [places(random, 100_000 * scale), places(random, 1_000_000 * scale)],
        nearest_places,
        "sklearn.neighbors",
        threaded("ball_tree"),  # its k-d tree has no haversine, and brute force has 1e11 pairs
        "12x",
    ),
    Job(
        "sparse cosine 24,000 x 30,000, for 6,000",
        lambda random, scale: [documents(random, 24_000 * scale), documents(random, 6_000 * scale)],
        similar_documents,
        "sklearn.neighbors",
        ({}, {"n_jobs": -1}),
        "5x",
    ),
    Job(
        "impute 200,000 x 20",
        lambda random, scale: [table_with_gaps(random, 200_000 * scale)],
        impute,
        target="60 s, 1,000 MB",
    ),
]


class Run(NamedTuple):
    seconds: float
    megabytes: float
    answer: Path


def contest(number, module, settings, seed, scale, answer):
    """What a contestant's process does."""
    job = JOBS[number]
    library = import_module(module)
    data = job.data(np.random.default_rng(seed), scale)
    started = time.perf_counter()
    result = job.work(library, *data, **settings)
    print(time.perf_counter() - started)
    np.savez(answer, *(result if isinstance(result, tuple) else [result]))


def run(job, module, settings, options, answer):
    from race import timed  # a contestant's process must not pay for this import

    task = [JOBS.index(job), module, settings, options.seed, options.scale, str(answer)]
    _, megabytes, output = timed([sys.executable, __file__, "--contest", json.dumps(task)])
    return Run(float(output), megabytes, answer)


def median_seconds(runs):
    return statistics.median(each.seconds for each in runs)


def agreement(ours, theirs):
    with np.load(ours) as own, np.load(theirs) as other:
        same = [np.isclose(own[name], other[name], rtol=1e-7, atol=1e-9) for name in own]
    different = sum(np.count_nonzero(~part) for part in same)
    return f"{different:,} DIFFER" if different else "agree"


def race(job, options, folder):
    ours = []
    theirs = [[] for _ in job.settings]
    for _ in range(options.runs):
        ours.append(run(job, "knncli.estimators", {}, options, folder / "ours.npz"))
        for number, (settings, runs) in enumerate(zip(job.settings, theirs)):
            if not runs or runs[0].seconds < FAR_BEHIND * min(map(median_seconds, theirs)):
                runs.append(run(job, job.module, settings, options, folder / f"{number}.npz"))
    row = {
        "job": job.name if options.scale == 1 else f"{job.name}, rows times {options.scale:g}",
        "knncli": f"{median_seconds(ours):.2f} s",
        "memory": f"{max(each.megabytes for each in ours):.0f} MB",
        "target": job.target,
    }
    if not theirs:
        return row
    settings, best = min(zip(job.settings, theirs), key=lambda pair: median_seconds(pair[1]))
    return row | {
        "speed-up": f"{median_seconds(best) / median_seconds(ours):.1f}x",
        "scikit-learn": f"{median_seconds(best):.2f} s",
        "its memory": f"{max(each.megabytes for each in best):.0f} MB",
        "its algorithm": settings.get("algorithm", ""),
        "answers": agreement(ours[0].answer, best[0].answer),
    }


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("--only", default="", help="jobs whose names hold this text")
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--scale", type=float, default=1, help="multiplies the rows")
    parser.add_argument("--contest", type=json.loads, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.contest:
        contest(*options.contest)
        return
    from tabulate import tabulate

    rows = []
    with tempfile.TemporaryDirectory() as folder:
        for job in JOBS:
            if options.only in job.name:
                rows.append(race(job, options, Path(folder)))
                print(*rows[-1].values(), sep=" | ", file=sys.stderr)
    print(tabulate(rows, "keys", tablefmt="github"))


if __name__ == "__main__":
    main()
