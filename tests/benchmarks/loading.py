"""Time the loading of CSV files beside bare read_csv, and find the peak memory of each.

    python tests/benchmarks/loading.py

Each load has a process of its own. Times leave out start-up, and are the best of a few runs.
"""

import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from race import timed
from tabulate import tabulate

RUNS = 5
STOPWATCH = """
import sys, time, pandas
import knncli.session, knncli.files.csv.csv_reader, knncli.stata.commands.files.import_files
session = knncli.Session()
session.run('clear')
wall, cpu = time.perf_counter(), time.process_time()
{}
print(time.perf_counter() - wall, time.process_time() - cpu)
"""
OURS = "session.run(f'import delimited \"{sys.argv[1]}\"')"
BARE = "pandas.read_csv(sys.argv[1])"


def pixels(random):
    """As in scanned digits, many of the values are 0."""
    shades = random.integers(0, 256, (60_000, 784), dtype=np.uint8)
    return pd.DataFrame(shades * random.integers(0, 2, shades.shape, dtype=np.uint8))


def decimals(random):
    return pd.DataFrame(random.normal(size=(1_000_000, 3)))


def decimals_and_text(random):
    return decimals(random).assign(group=random.choice(list("abcd"), 1_000_000))


CASES = {
    "60,000 x 784 small integers": pixels,
    "1,000,000 x 3 decimals": decimals,
    "the same, and text": decimals_and_text,
}


def measured(load, path):
    """Seconds by the clock, seconds of CPU time, and peak megabytes."""
    runs = []
    for _ in range(RUNS):
        _, peak, output = timed([sys.executable, "-c", STOPWATCH.format(load), path])
        runs.append([*map(float, output.split()), peak])
    clock, cpu, peaks = zip(*runs, strict=True)
    return min(clock), min(cpu), max(peaks)


def main(path):
    rows = []
    for name, make in CASES.items():
        make(np.random.default_rng(1)).add_prefix("x").to_csv(path, index=False)
        clock, cpu, peak = measured(OURS, path)
        bare_clock, bare_cpu, bare_peak = measured(BARE, path)
        rows.append(
            [name, clock, clock / bare_clock, cpu / bare_cpu, round(peak), round(bare_peak)]
        )
    headers = ["file", "seconds", "times read_csv", "in CPU time", "peak MB", "read_csv's MB"]
    print(tabulate(rows, headers, tablefmt="github", floatfmt=".2f"))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder) / "data.csv")
