"""What is raced: seeded data, the knncli command, and the peers that can do the same job."""

import gzip
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

DEFAULT = Path(__file__).parents[2] / "sample_data" / "Default.csv"
FASHION = Path("/usr/share/datasets/fashion-mnist")  # Debian's dataset-fashion-mnist
FIT = "discrim knn x*, group(y) priors(proportional) ties(first)"


def gaussian(rows, columns, groups=3, shape=lambda x, random: x):
    def make(seed, scale):
        random = np.random.default_rng(seed)
        count = int(rows * scale)
        y = random.integers(0, groups, count)
        x = (
            random.normal(size=(count, columns))
            + random.normal(size=(groups, columns))[y] / columns**0.5
        )
        return pd.DataFrame(shape(x, random)).add_prefix("x").assign(y=y)

    return make


def default(seed, scale):
    frame = pd.read_csv(DEFAULT)
    return pd.DataFrame(
        {"x1": frame.balance, "x2": frame.income, "y": (frame.default == "Yes") * 1}
    )


def fashion(*parts):
    def read(name, header):
        return np.frombuffer(gzip.decompress((FASHION / name).read_bytes()), np.uint8)[header:]

    def make(seed, scale):
        x = np.concatenate([read(f"{part}-images-idx3-ubyte.gz", 16) for part in parts])
        y = np.concatenate([read(f"{part}-labels-idx1-ubyte.gz", 8) for part in parts])
        return pd.DataFrame(x.reshape(len(y), -1)).add_prefix("x").assign(y=y)

    return make


def answers(x, random):
    return np.clip(np.rint(x + 3), 1, 5).astype(int)


def binary(x, random):
    return (x > 0.5).astype(int)


def clustered(x, random):
    return x + 20 * random.normal(size=(50, x.shape[1]))[random.integers(0, 50, len(x))]


def low_rank(x, random):
    return x[:, :4] @ random.normal(size=(4, x.shape[1])) + 0.01 * x


def skewed(x, random):
    return np.exp(2 * x)


class Workload(NamedTuple):
    """`targets` are speed-ups over a peer or the "fastest". `settings` go to the peers."""

    name: str
    data: Callable
    command: str
    peers: str
    targets: dict
    settings: str = ""
    tie_free: bool = True


ALL, STANDARDIZED = "sklearn scipy faiss", FIT.replace("x*", "std(x*)")
MAIN = [
    Workload(
        "Default, 10,000 x 2",
        default,
        f"{STANDARDIZED} k(5)",
        f"{ALL} R",
        {"fastest": 1.2, "sklearn": 4},
        "std=1",
    ),
    Workload(
        "1,000,000 x 3", gaussian(1_000_000, 3), f"{FIT} k(5)", "sklearn scipy", {"fastest": 3}
    ),
    Workload("100,000 x 10", gaussian(100_000, 10), f"{FIT} k(5)", ALL, {"fastest": 3}),
    Workload("50,000 x 64", gaussian(50_000, 64), f"{FIT} k(5)", "sklearn faiss", {"fastest": 2}),
    Workload("10,000 x 512", gaussian(10_000, 512), f"{FIT} k(5)", "sklearn faiss", {"fastest": 2}),
    Workload(
        "300,000 x 5, answers 1 to 5",
        gaussian(300_000, 5, shape=answers),
        f"{FIT} k(5)",
        "sklearn scipy",
        {"fastest": 10},
        tie_free=False,
    ),
    Workload(
        "20,000 x 100 binary, Jaccard",
        gaussian(20_000, 100, shape=binary),
        f"{FIT} k(5) measure(Jaccard)",
        "sklearn",
        {"fastest": 30},
        "metric=jaccard",
        False,
    ),
    Workload(
        "20,000 x 32, L1",
        gaussian(20_000, 32),
        f"{FIT} k(5) measure(L1)",
        "sklearn faiss",
        {"fastest": 1.2, "sklearn": 4},
        "metric=manhattan",
    ),
    Workload(
        "Default, k(1/50) folds(10)",
        default,
        f"{STANDARDIZED} k(1/50) folds(10)",
        "sklearn",
        {"fastest": 10},
        "std=1 job=grid",
        False,
    ),
]


def wide(name, data, options, settings="", tie_free=True):
    return Workload(name, data, f"{FIT} {options}", "sklearn", {"sklearn": 1}, settings, tie_free)


def held_out(name, data, training):
    command = (
        f"{FIT.replace(',', f' in 1/{training},')} k(5) notable; "
        f"estat classtable in {training + 1}/l"
    )
    return Workload(name, data, command, "sklearn", {"sklearn": 1}, f"train={training}")


LONG = [
    held_out(
        "Fashion-MNIST, fit 60,000 and score 10,000", fashion("train", "t10k"), 60_000
    )._replace(
        peers="sklearn faiss",
        targets={"sklearn": 3},
        settings="train=60000 dtype=float32",  # the quickest and leanest for both
        tie_free=False,
    ),
    Workload("Fashion-MNIST, resubstitution", fashion("train"), f"{FIT} k(5)", "", {}),
    Workload(
        "100,000 x 30, L1",
        gaussian(100_000, 30),
        f"{FIT} k(5) measure(L1)",
        "faiss",
        {"fastest": 6},
        "metric=manhattan",
    ),
    Workload(
        "200,000 x 100 binary, Jaccard",
        gaussian(200_000, 100, shape=binary),
        f"{FIT} k(5) measure(Jaccard)",
        "",
        {},
    ),
]

WIDE = [
    wide("L1, 300,000 x 3", gaussian(300_000, 3), "k(5) measure(L1)", "metric=manhattan"),
    wide("Linfinity, 15,000 x 20", gaussian(15_000, 20), "k(5) measure(Linf)", "metric=chebyshev"),
    wide("L(3), 6,000 x 20", gaussian(6000, 20), "k(5) measure(L(3))", "metric=minkowski p=3"),
    wide(
        "Canberra, 10,000 x 20", gaussian(10_000, 20), "k(5) measure(Canberra)", "metric=canberra"
    ),
    wide("Canberra, 30,000 x 3", gaussian(30_000, 3), "k(5) measure(Canberra)", "metric=canberra"),
    wide("cosine, 20,000 x 50", gaussian(20_000, 50), "k(5) measure(cosine)", "metric=cosine"),
    wide(
        "correlation, 10,000 x 50", gaussian(10_000, 50), "k(5) measure(corr)", "metric=correlation"
    ),
    wide(
        "hamming, 15,000 x 20",
        gaussian(15_000, 20, shape=answers),
        "k(5) measure(hamming)",
        "metric=hamming",
        False,
    ),
    wide(
        "Yule, 8,000 x 30",
        gaussian(8000, 30, shape=binary),
        "k(5) measure(Yule)",
        "metric=yule",
        False,
    ),
    wide("k = 200, 100,000 x 3", gaussian(100_000, 3), "k(200)", "k=200"),
    wide("k = 200, 30,000 x 30", gaussian(30_000, 30), "k(200)", "k=200"),
    wide("100 groups, 300,000 x 3", gaussian(300_000, 3, groups=100), "k(5)"),
    wide("clustered, 100,000 x 12", gaussian(100_000, 12, shape=clustered), "k(5)"),
    wide("skewed, 100,000 x 8", gaussian(100_000, 8, shape=skewed), "k(5)"),
    wide("low rank, 50,000 x 40", gaussian(50_000, 40, shape=low_rank), "k(5)"),
    wide("leave-one-out, 100,000 x 6", gaussian(100_000, 6), "k(5) notable lootable", "job=loo"),
    wide(
        "the same, with mahalanobis",
        gaussian(100_000, 6),
        "k(5) notable lootable mahalanobis",
        "job=mahalanobis",
        False,
    ),
    wide(
        "predict and export, 300,000 x 3",
        gaussian(300_000, 3),
        "k(5); predict c; export delimited ours, replace",
        "job=export",
        False,
    ),
    held_out("500 training rows, 1,000,000 new, x 8", gaussian(1_000_500, 8), 500),
    held_out("1,000,000 training rows, 500 new, x 8", gaussian(1_000_500, 8), 1_000_000),
    Workload(
        "regression, 300,000 x 4",
        gaussian(300_000, 4),
        "knnregress y x*, k(5)",
        "sklearn",
        {"sklearn": 1},
        "job=regress",
        False,
    ),
    Workload(
        "condensing, 100,000 x 4", gaussian(100_000, 4), f"{FIT} k(5); estat condense", "", {}
    ),
]
