"""Time whole jobs around the search, as a one-liner, as a do-file and from Python.

Run `python tests/benchmarks/features.py [ROWS ...]`. Each time is of a whole process, and the best
of two runs.
"""

import os
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import pyreadstat
from race import timed
from tabulate import tabulate

KNNCLI = Path(sys.executable).with_name("knncli")
LOAD = "import delimited data.csv"
FIT = f"{LOAD}; quietly discrim knn std(x*) i.job, group(y) k(15)"
GAPS = f"{LOAD}; replace x0 = . if mod(_n, 7) == 0; replace x1 = . if mod(_n, 9) == 0"
WORDS = f'{LOAD}; generate said = job + " " + string(x0) + " " + string(w)'
JOBS = {
    "load CSV": LOAD,
    "load CSV with a title and totals": "import delimited titled.csv",
    "load Excel": "import excel data.xlsx, firstrow",
    "load SPSS": "import spss data.sav",
    "load JSON Lines": "use data.jsonl",
    "fit and score": f"{FIT}; estat metrics, looclass",
    "folds, with pweights": f"{LOAD}; discrim knn std(x*) [pw = w], group(y) k(1/15) folds(5)",
    "save a model, and predict": f"{FIT}; estimates save m, replace; estimates use m; predict p",
    "auto": f"{LOAD}; discrim knn x* job, group(y) auto",
    "importance": f"{FIT}; estat importance",
    "web page with calibration": (
        f"log using page.html, replace; {FIT}; estat calibration, looclass; knnplot roc, looclass"
    ),
    "intervals": f"{LOAD}; knnregress w std(x*), k(15); predict low high, interval",
    "sets": f"{FIT}; predict s, set",
    "drift": f"{FIT}; estat drift in 1/1000",
    "compare by folds": (
        f"{FIT}; estimates store a; logit y x*; estimates store b; estimates compare, folds(5)"
    ),
    "knnfind": f"{LOAD}; knnfind std(x*), k(5) generate(n)",
    "knnfind by strata of ten rows": (
        f"{LOAD}; generate s = ceil(_n / 10); knnfind std(x*), k(2) by(s) generate(n)"
    ),
    "geonear": (
        f"{LOAD}; generate id = _n; generate lat = mod(x0 * 50, 80); "
        "generate lon = mod(x1 * 90, 170); save places, replace; "
        "geonear id lat lon using places, neighbors(id lat lon) ignoreself"
    ),
    "knnimpute": f"{GAPS}; knnimpute x*, replace",
    "knnimpute in L1": f"{GAPS}; knnimpute x*, replace measure(L1)",
    "impute(knn)": f"{GAPS}; discrim knn std(x*), group(y) k(15) impute(knn)",
    "knnoutlier": f"{LOAD}; knnoutlier std(x*), generate(s)",
    "p-values of outlier factors": f"{LOAD}; knnoutlier std(x*) using data.csv, lof pvalue(p)",
    "text": f"{WORDS}; discrim knn text(said), group(y) k(15)",
    "auto with text": f"{WORDS}; discrim knn x* text(said), group(y) auto",
    "logit": f"{LOAD}; logit y x* i.y2; predict p; estat classification",
    "candisc and pca": f"{LOAD}; candisc x*, group(job); pca x*; predict c1 c2",
    "merge and collapse": (
        f"{LOAD}; save all, replace; collapse (mean) usual = x0, by(job); merge 1:m job using all"
    ),
}


def write_files(rows):
    random = np.random.default_rng(rows)
    x = random.lognormal(size=(rows, 6)).round(3)
    frame = pd.DataFrame(x).add_prefix("x")
    frame["job"] = random.choice(["clerk", "nurse", "driver", "other"], rows)
    frame["w"] = random.uniform(0.5, 3, rows).round(2)
    frame["y"] = (x[:, 0] - x[:, 1] + random.normal(size=rows) > 0).astype(int)
    frame["y2"] = random.integers(0, 5, rows)
    frame.to_csv("data.csv", index=False)
    titled = frame[["job", *frame.columns.drop("job")]]
    totals = ",".join(map(str, ["Total", *frame.drop(columns="job").sum().round(3)]))
    Path("titled.csv").write_text(f"Applicants\n\n{titled.to_csv(index=False)}{totals}\n")
    frame.to_excel("data.xlsx", index=False)
    frame.to_json("data.jsonl", orient="records", lines=True)
    pyreadstat.write_sav(frame, "data.sav")


def seconds(job):
    Path("job.do").write_text(job.replace("; ", "\n") + "\n")
    script = "from knncli import Session; Session().run(open('job.do').read()).text"
    commands = [[KNNCLI, job], [KNNCLI, "do", "job.do"], [sys.executable, "-c", script]]
    return " / ".join(f"{min(timed(command)[0] for _ in range(2)):.2f}" for command in commands)


if __name__ == "__main__":
    table = {"job": list(JOBS)}
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        for rows in map(int, sys.argv[1:] or [2000, 200_000]):
            write_files(rows)
            table[f"{rows:,} rows"] = [seconds(job) for job in JOBS.values()]
    print(tabulate(table, "keys", tablefmt="github"))
