"""Time each data command on 1,000,000 rows beside its plain pandas equivalent, in one process.

python tests/benchmarks/commands.py [TEXT]
"""

import os
import sys
import tempfile
import time

import numpy as np
import pandas as pd
from tabulate import tabulate

from knncli import Session

ROWS = 1_000_000
NUMBERS = ["x", "y", "z"]
CASES = {
    "import delimited numbers, clear": lambda d: pd.read_csv("numbers.csv"),
    "import delimited mixed, clear": lambda d: pd.read_csv("mixed.csv"),
    "export delimited out, replace": lambda d: d.to_csv("out.csv", index=False),
    "use data, clear": lambda d: pd.read_stata("data.dta"),
    "save out, replace": lambda d: d.to_stata("out.dta", write_index=False, version=118),
    "append using data": lambda d: pd.concat([d, pd.read_stata("data.dta")]),
    "generate n = x * 2 + ln(abs(y))": lambda d: d.assign(n=d.x * 2 + np.log(d.y.abs())),
    'generate n = x if s == "b"': lambda d: d.assign(n=d.x.where(d.s == "b")),
    "generate n = upper(s)": lambda d: d.assign(n=d.s.str.upper()),
    "generate n = runiform()": lambda d: d.assign(n=np.random.default_rng().random(ROWS)),
    "generate n = rnormal()": lambda d: d.assign(n=np.random.default_rng().normal(size=ROWS)),
    "replace x = 0 if y > 0": lambda d: d.assign(x=d.x.mask(d.y > 0, 0)),
    "replace z = z[_n-1] if missing(z)": lambda d: d.assign(z=d.z.ffill()),
    "replace x = x[_n-1] + y if _n > 1": lambda d: d.assign(x=d.y.cumsum()),
    "bysort g: generate n = _n": lambda d: (s := d.sort_values("g", kind="stable")).assign(
        n=s.groupby("g").cumcount()
    ),
    "egen n = std(x)": lambda d: d.assign(n=(d.x - d.x.mean()) / d.x.std()),
    "egen n = mean(x), by(g)": lambda d: d.assign(n=d.groupby("g").x.transform("mean")),
    "egen n = median(x), by(s)": lambda d: d.assign(n=d.groupby("s").x.transform("median")),
    "egen n = group(g s)": lambda d: d.assign(n=d.groupby(["g", "s"]).ngroup()),
    "egen n = rowmean(x y z)": lambda d: d.assign(n=d[NUMBERS].mean(axis=1)),
    "encode s, generate(n)": lambda d: d.assign(n=d.s.astype("category")),
    "destring t, replace": lambda d: d.assign(t=pd.to_numeric(d.t)),
    "recode g (0/4 = 1) (5/9 = 2)": lambda d: d.assign(
        g=d.g.mask(d.g.between(0, 4), 1).mask(d.g.between(5, 9), 2)
    ),
    "mvdecode g, mv(3)": lambda d: d.assign(g=d.g.mask(d.g == 3)),
    "merge 1:1 id using rows": lambda d: d.merge(
        pd.read_stata("rows.dta"), how="outer", on="id", indicator=True, validate="1:1"
    ),
    "merge m:1 s g using groups": lambda d: d.merge(
        pd.read_stata("groups.dta"), how="outer", on=["s", "g"], indicator=True, validate="m:1"
    ),
    "collapse x y z, by(g)": lambda d: d.groupby("g")[NUMBERS].mean(),
    "collapse (sd) x (max) y (sum) z, by(s g)": lambda d: d.groupby(["s", "g"]).agg(
        {"x": "std", "y": "max", "z": "sum"}
    ),
    "collapse (median) x, by(g)": lambda d: d.groupby("g").x.median(),
    "collapse (p25) x (first) y, by(id)": lambda d: (
        (groups := d.groupby("id")).x.quantile(0.25),
        groups.y.first(),
    ),
    "collapse (median) x [aweight = g], by(s)": lambda d: (
        ((s := d.sort_values("x")).groupby("s").g.cumsum() >= s.groupby("s").g.transform("sum") / 2)
        .groupby(s.s)
        .idxmax()
    ),
    "duplicates report s g": lambda d: d.value_counts(["s", "g"]).value_counts(),
    "duplicates tag s g, generate(n)": lambda d: d.assign(
        n=d.groupby(["s", "g"]).x.transform("size") - 1
    ),
    "duplicates drop": lambda d: d.drop_duplicates(),
    "duplicates drop s g, force": lambda d: d.drop_duplicates(["s", "g"]),
    "expand 2": lambda d: d.loc[d.index.repeat(2)],
    "clonevar n = x if y > 0": lambda d: d.assign(n=d.x.where(d.y > 0)),
    "mark n if x > 0": lambda d: d.assign(n=(d.x > 0).astype("int8")),
    "markout g x y z": lambda d: d.assign(g=d.g.mask(d[NUMBERS].isna().any(axis=1), 0)),
    "split s, parse(b)": lambda d: d.join(d.s.str.split("b", expand=True)),
    "ds, has(type numeric)": lambda d: d.select_dtypes("number").columns,
    "keep if x > 0": lambda d: d[d.x > 0],
    "drop if x > 0": lambda d: d[~(d.x > 0)],
    "sort x": lambda d: d.sort_values("x", kind="stable"),
    "sort s g": lambda d: d.sort_values(["s", "g"]),
    "xi i.s": lambda d: d.join(pd.get_dummies(d.s, drop_first=True, prefix="I")),
    "sample 50": lambda d: d.sample(frac=0.5),
    "splitsample, generate(n)": lambda d: d.assign(
        n=np.random.default_rng().permutation(ROWS) < ROWS / 2
    ),
    "summarize x y z": lambda d: d[NUMBERS].agg(["count", "mean", "std", "min", "max"]),
    "summarize x, detail": lambda d: (
        d.x.describe([0.01, 0.05, 0.1, 0.25, 0.75, 0.9, 0.95, 0.99]),
        d.x.skew(),
        d.x.kurt(),
    ),
    "tabstat x y, by(g) statistics(mean sd)": lambda d: (
        d.groupby("g")[["x", "y"]].agg(["mean", "std"]),
        d[["x", "y"]].agg(["mean", "std"]),
    ),
    "tabulate s": lambda d: d.s.value_counts(),
    "tabulate s g": lambda d: pd.crosstab(d.s, d.g),
    "tab1 s g": lambda d: (d.s.value_counts(), d.g.value_counts()),
    "tabulate g, summarize(z)": lambda d: (
        d.groupby("g").z.agg(["mean", "std", "count"]),
        d.z.agg(["mean", "std", "count"]),
    ),
    "tabulate g [aweight=abs(y)]": lambda d: d.y.abs().groupby(d.g).sum() / d.y.abs().mean(),
    "summarize x [aweight=abs(y)]": lambda d: (
        np.cov(d.x, aweights=d.y.abs()),
        d.x.agg(["count", "min", "max"]),
    ),
    "correlate x y [aweight=abs(y)]": lambda d: np.cov(
        d[["x", "y"]].dropna().T, aweights=d.y.abs()
    ),
    "xtile n = x, nquantiles(10)": lambda d: d.assign(n=pd.qcut(d.x, 10, labels=False)),
    "pctile n = x, nquantiles(10)": lambda d: d.x.quantile(np.arange(1, 10) / 10),
    "_pctile x, percentiles(5 95)": lambda d: d.x.quantile([0.05, 0.95]),
    "centile x, centile(25 50 75)": lambda d: d.x.quantile([0.25, 0.5, 0.75]),
    "egen n = cut(x), group(10)": lambda d: d.assign(n=pd.qcut(d.x, 10, labels=False)),
    "egen n = rank(x)": lambda d: d.assign(n=d.x.rank()),
    "egen n = tag(g s)": lambda d: d.assign(n=~d.duplicated(["g", "s"])),
    "egen n = pctile(x), p(25) by(g)": lambda d: d.assign(
        n=d.groupby("g").x.transform("quantile", 0.25)
    ),
    "correlate x y z": lambda d: d[NUMBERS].dropna().corr(),
    "pwcorr x y z": lambda d: d[NUMBERS].corr(),
    "count if x > 0 & y < 0": lambda d: ((d.x > 0) & (d.y < 0)).sum(),
    "isid id": lambda d: d.id.is_unique and d.id.notna().all(),
    "isid s g id": lambda d: d.duplicated(["s", "g", "id"]).any(),
    "duplicates list id": lambda d: d.id[d.id.duplicated(keep=False)].to_string(),
    "codebook x g s": lambda d: (
        d.x.describe([0.1, 0.25, 0.75, 0.9]),
        d.x.nunique(),
        d.g.value_counts(dropna=False),
        d.s.value_counts(dropna=False),
    ),
    "codebook x y z g, compact": lambda d: d[[*NUMBERS, "g"]].agg(
        ["count", "nunique", "mean", "min", "max"]
    ),
    "misstable summarize x y z g": lambda d: (
        d[[*NUMBERS, "g"]].isna().sum(),
        d.z.agg(["nunique", "min", "max"]),
    ),
    "egen n = seq(), by(g)": lambda d: d.assign(n=d.groupby("g").cumcount() + 1),
    "egen n = concat(s g), punct(-)": lambda d: d.assign(n=d.s + "-" + d.g.astype(str)),
    "egen n = mode(g), by(s) minmode": lambda d: d.assign(
        n=d.groupby("s").g.transform(lambda own: own.mode()[0])
    ),
    "egen n = anycount(g id), values(1 2)": lambda d: d.assign(
        n=d[["g", "id"]].isin([1, 2]).sum(axis=1)
    ),
    "splitsample, generate(n) cluster(id)": lambda d: d.assign(
        n=np.random.default_rng().permutation(ROWS)[d.groupby("id").ngroup()] < ROWS / 2
    ),
    "matrix dissimilarity D = x y g, variables correlation": lambda d: d[["x", "y", "g"]].corr(),
    "_rmcoll x y g": lambda d: np.linalg.matrix_rank(d[["x", "y", "g"]].assign(one=1)),
    "generate b = g < 5; roccomp b x y": lambda d: [
        (own.rank(), own.groupby(d.g < 5).rank()) for own in (d.x, d.y)
    ],
    "describe": lambda d: d.memory_usage(deep=True),
    "list in 1/50000": lambda d: d[:50_000].to_string(),
}


def best_of(runs, job, before=lambda: None):
    times = []
    while len(times) < runs and sum(times) < 2:
        before()
        started = time.perf_counter()
        job()
        times.append(time.perf_counter() - started)
    return min(times)


def main():
    random = np.random.default_rng(1)
    frame = pd.DataFrame(random.normal(size=(ROWS, 3)), columns=NUMBERS).assign(
        g=random.integers(0, 10, ROWS)
    )
    frame.to_csv("numbers.csv", index=False)
    frame = frame.assign(z=frame.z.mask(frame.z > 1), s=random.choice(list("abcd"), ROWS))
    frame.to_csv("mixed.csv", index=False)
    frame["t"] = frame.g.astype(str)
    frame["id"] = random.permutation(ROWS)
    others = pd.DataFrame({"id": random.permutation(ROWS) + 1000, "v": random.normal(size=ROWS)})
    others.to_stata("rows.dta", write_index=False)
    frame.groupby(["s", "g"]).x.mean().rename("v").to_frame().to_stata("groups.dta")
    session = Session(frame)
    session.run("save data; preserve")
    rows = []
    for command, equivalent in CASES.items():
        if "".join(sys.argv[1:]) in command:
            ours = best_of(
                5, lambda c=command: session.run(c), lambda: session.run("restore, preserve")
            )
            theirs = best_of(5, lambda job=equivalent: job(frame))
            rows.append(
                [command, f"{ours * 1000:.1f}", f"{theirs * 1000:.1f}", f"{ours / theirs:.2f}"]
            )
    print(tabulate(rows, ["command", "knncli, ms", "pandas, ms", "ratio"], tablefmt="github"))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        main()
