"""Status 0 means that all of it happened: closed pipes, full disks and signals."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

from helpers import COMMAND, ENVIRONMENT, SAMPLES, cli

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's devices and signals")


def shell(line, **environment):
    """Run a line of sh, in which "$@" is knncli."""
    return subprocess.run(
        ["sh", "-c", line, "sh", *COMMAND],
        env={**ENVIRONMENT, **environment},
        capture_output=True,
        text=True,
        timeout=120,
    )


@pytest.mark.parametrize(
    ("printing", "claim", "status"),
    [("list", 0, 1), ("export delimited -", 1, 0), ("log using /dev/stdout; list", 1, 0)],
)
def test_a_script_goes_on_without_its_reader(printing, claim, status):
    script = f"sysuse default; {printing}; save out; assert {claim}"
    done = shell(f"{{ \"$@\" '{script}'; echo $? >status; }} | head -1")
    assert int(Path("status").read_text()) == status
    assert len(pd.read_stata("out.dta")) == 10_000
    assert "pipe" not in done.stderr.lower()
    assert bool(done.stderr) == bool(status)


@pytest.mark.parametrize(
    "rest",
    [
        "'set obs 2000; generate x = _n; list' >out",
        "--json 'set obs 1; forvalues i = 1/2000 { count; }' >out",
        "'set obs 2000; generate x = _n; log using a; list'",
        "-b 'set obs 2000; generate x = _n; list'",
        "'set obs 2000; generate x = _n; capture export delimited -' >out",
        "'display 1' >/dev/full",
        "'display 1' >&-",
        "--help >/dev/full",
        "'log using /dev/full; display 1'",
        "'set obs 1; generate x = 1; export delimited /dev/full'",
    ],
)
def test_output_that_does_not_fit(rest):
    done = shell(f'ulimit -f 4; "$@" {rest}', PYTHONUNBUFFERED="1", PYTHONDONTWRITEBYTECODE="1")
    assert done.returncode == 1
    assert done.stderr.endswith("r(603);\n")
    assert done.stderr.count("r(603)") == 1
    assert "Traceback" not in done.stderr


def test_an_error_that_cannot_be_shown_still_fails():
    assert shell('"$@" "exit 7" 2>/dev/full').returncode == 1
    assert shell('"$@" "display 1" 2>&-').stdout == "1\n"


@pytest.mark.parametrize(
    "command", ["save old.dta", "export delimited old.csv", "export excel old.xlsx"]
)
def test_a_full_disk_leaves_the_old_file(command):
    old = Path(command.split()[-1])
    old.write_text("old")
    script = f"set obs 9000; generate x = runiform(); {command}, replace"
    done = shell(f"ulimit -f 4; \"$@\" '{script}'", PYTHONDONTWRITEBYTECODE="1")
    assert (done.returncode, done.stderr.endswith("r(603);\n")) == (1, True), done.stderr
    assert (os.listdir(), old.read_text()) == ([old.name], "old")


def signalled_while_writing(name, before="SIG_DFL"):
    """The signal comes when the draft is written, and before it takes the old file's place."""
    program = f"""
import os, signal
from knncli.cli.main import main
signal.signal(signal.{name}, signal.{before})
os.fsync = lambda _: signal.raise_signal(signal.{name})
main()
"""
    Path("old.dta").write_text("old")
    script = "tempfile t; set obs 1; generate x = 1; capture save old, replace"
    return subprocess.run(
        [sys.executable, "-c", program, script],
        env={**ENVIRONMENT, "TMPDIR": os.getcwd()},
        capture_output=True,
        text=True,
        timeout=120,
    )


@pytest.mark.parametrize("name", ["SIGTERM", "SIGHUP"])
def test_a_signal_leaves_nothing_behind(name):
    done = signalled_while_writing(name)
    assert (done.returncode, done.stderr) == (-signal.Signals[name], f"stopped by {name}\n")
    assert (os.listdir(), Path("old.dta").read_text()) == (["old.dta"], "old")


def test_nohup_is_respected():
    assert signalled_while_writing("SIGHUP", before="SIG_IGN").returncode == 0
    assert pd.read_stata("old.dta").x.tolist() == [1]


def test_the_batch_log_never_replaces_the_script():
    Path("s.log").write_text("display 1\n")
    done = cli("-b", "do", "s.log")
    assert (done.returncode, "r(602)" in done.stderr) == (1, True)
    assert Path("s.log").read_text() == "display 1\n"


def test_standard_output_by_name_when_it_is_a_file():
    script = "display 1; quietly set obs 1; generate x = 2; export delimited /dev/stdout; display 3"
    shell(f"\"$@\" '{script}' >out")
    assert Path("out").read_text() == "1\nx\n2\n3\n"


def test_a_start_in_a_deleted_folder():
    done = shell('mkdir gone; cd gone; rmdir ../gone; "$@" "display 1"')
    assert (done.returncode, "working folder no longer exists" in done.stderr) == (1, True)


@pytest.mark.parametrize("backend", ["no_such_backend", "module://no_such_backend"])
def test_pictures_whatever_matplotlib_is_set_to(backend):
    Path("matplotlibrc").write_text("text.usetex: True\n")
    script = "discrim knn pet*, group(species) k(3); knnplot map, saving(a.png)"
    done = cli("-d", SAMPLES / "iris.csv", script, MPLBACKEND=backend)
    assert done.returncode == 0, done.stderr
    assert Path("a.png").read_bytes().startswith(b"\x89PNG")


def test_threads_cap_the_parser(monkeypatch):
    from knncli.cli import own_workers
    from knncli.compute import workers
    from knncli.data.text.cells import CellOptions
    from knncli.files.load import load
    from knncli.files.paths import Reader

    for module in (own_workers, workers):
        monkeypatch.setattr(module, "allowed_cpus", lambda: 8)
    with pd.option_context("mode.max_threads", None):
        load(b"x\n1\n", CellOptions(), Reader(print, workers.Workers(3)))
        assert pd.get_option("mode.max_threads") is None
        load(b"x\n1\n", CellOptions(), Reader(print, own_workers.OwnWorkers(3)))
        assert pd.get_option("mode.max_threads") == 3
