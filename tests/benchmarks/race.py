"""Race knncli against its peers, whole process against whole process.

    python tests/benchmarks/race.py [--wide | --long] [--only TEXT] [--runs 3] [--seed 1]

It needs the `benchmark` extra, and a Unix system. R joins in if Rscript is on the PATH.
"""

import argparse
import compileall
import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from tabulate import tabulate
from workloads import LONG, MAIN, WIDE

import knncli

HERE = Path(__file__).parent.resolve()
# A child's peak memory starts at its parent's, so a small process in between does the measuring.
MEASURE = (
    "import os, sys, time; started = time.perf_counter();"
    "_, status, usage = os.wait4(os.posix_spawnp(sys.argv[1], sys.argv[1:], os.environ), 0);"
    "print(); print(time.perf_counter() - started, usage.ru_maxrss); sys.exit(status > 0)"
)


def timed(command):
    """Seconds, peak megabytes and output."""
    # numpy finds its best kernels by itself. faiss's older OpenBLAS may need to be told.
    environment = dict(os.environ)
    if "faiss" not in command:
        environment.pop("OPENBLAS_CORETYPE", None)
    done = subprocess.run(
        [sys.executable, "-S", "-c", MEASURE, *map(str, command)],
        capture_output=True,
        text=True,
        env=environment,
    )
    if done.returncode:
        sys.exit(f"{command} failed:\n{done.stderr}")
    output, _, figures = done.stdout.strip().rpartition("\n")
    seconds, peak = map(float, figures.split())
    return seconds, peak / (2**20 if sys.platform == "darwin" else 2**10), output.strip()


def our_table(command):
    last = json.loads(timed([*command, "--json"])[2].splitlines()[-1])
    table = last.get("loo") or last.get("resubstitution") or last
    return [count for row in table["counts"]["values"] for count in row]


def race(workload, options):
    workload.data(options.seed, options.scale).to_csv("data.csv", index=False)
    commands = {"knncli": [options.knncli, "-d", "data.csv", workload.command]}
    for peer in workload.peers.split() if not options.alone else ():
        script = (
            ["Rscript", HERE / "peer.R"]
            if peer == "R"
            else [options.python, HERE / "peer.py", peer]
        )
        if shutil.which(script[0]):
            commands[peer] = [*script, "data.csv", *workload.settings.split()]
    runs = {name: [] for name in commands}
    started = time.monotonic()
    # Quick workloads are the noisiest, so they get extra rounds.
    while len(runs["knncli"]) < options.runs or time.monotonic() - started < 5 * options.runs:
        for name, command in commands.items():
            # A peer that is far behind another needs no second run to prove it.
            best_peer = min(
                (found[0][0] for peer, found in runs.items() if found and peer != "knncli"),
                default=0,
            )
            if (
                name in ("knncli", *workload.targets)
                or not runs[name]
                or runs[name][0][0] < max(1.5 * best_peer, 2)
            ):
                runs[name].append(timed(command))
    seconds = {name: statistics.median(run[0] for run in found) for name, found in runs.items()}
    ours = seconds.pop("knncli")
    row = {
        "workload": workload.name,
        "knncli": f"{ours:.2f} s",
        "memory": f"{max(run[1] for run in runs['knncli']):.0f} MB",
    }
    if not seconds:
        return row
    row["peers' memory"] = ", ".join(f"{name} {runs[name][0][1]:.0f} MB" for name in seconds)
    ratios = {name: value / ours for name, value in seconds.items()}
    ratios["fastest"] = min(ratios.values())
    row["speed-up"] = ", ".join(
        f"{name} {ratios[name]:.2f}x" for name in sorted(seconds, key=seconds.get)
    )
    row["target"] = ", ".join(
        f"{wanted}x{'' if name == 'fastest' else ' ' + name} "
        f"{'met' if ratios[name] >= wanted else 'MISSED'}"
        for name, wanted in workload.targets.items()
    )
    if workload.tie_free:
        table = our_table(commands["knncli"])
        others = [name for name in seconds if list(map(int, runs[name][0][2].split())) != table]
        row["tables"] = f"{', '.join(others)} differs" if others else "agree"
    return row


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("--wide", action="store_true", help="the wider set, against scikit-learn")
    parser.add_argument("--long", action="store_true", help="real images, and long scans")
    parser.add_argument("--only", default="", help="workloads whose names hold this text")
    parser.add_argument("--alone", action="store_true", help="run no peers")
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--scale", type=float, default=1, help="multiplies the rows")
    parser.add_argument(
        "--knncli", default=Path(sys.executable).with_name("knncli"), help="the program to time"
    )
    parser.add_argument("--python", default=sys.executable, help="the Python that runs the peers")
    options = parser.parse_args()
    compileall.compile_dir(Path(knncli.__file__).parent, quiet=1)
    workloads = MAIN
    if options.wide:
        workloads = WIDE
    elif options.long:
        workloads = LONG
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        for workload in workloads:
            if options.only in workload.name:
                rows.append(race(workload, options))
                print(*rows[-1].values(), sep=" | ", file=sys.stderr)
        os.chdir(HERE)
    print(tabulate(rows, "keys", tablefmt="github"))


if __name__ == "__main__":
    main()
