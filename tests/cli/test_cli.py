"""The program as a shell runs it."""

import json
import os
import pstats
import signal
import subprocess
import sys
from contextlib import contextmanager

import pytest

from helpers import COMMAND, ENVIRONMENT, SAMPLES, cli, stata, trimmed

IRIS = SAMPLES / "iris.csv"
posix_only = pytest.mark.skipif(os.name != "posix", reason="needs signals or a pseudo-terminal")
LONG_SEARCH = (
    "set obs 150000; forvalues i = 1/40 { generate x`i' = runiform(); }; generate y = _n > 9; "
    "discrim knn x*, group(y) k(5) measure(L(3))"
)


def test_both_forms_of_the_default_example():
    done = cli("do", SAMPLES / "default.do")
    assert stata("default_knn") in trimmed(done.stdout)
    assert "\n. egen ba_std = std(balance)\n" in done.stdout
    done = cli(
        "-d",
        SAMPLES / "Default.csv",
        "discrim knn std(balance income), group(default) k(5) priors(proportional)",
    )
    assert (
        done.returncode,
        done.stderr,
        "9,617      50" in done.stdout,
        "\n. " in done.stdout,
    ) == (0, "", True, False)


def test_data_or_commands_from_a_pipe():
    assert cli("-d", "-", "count", stdin=IRIS.read_text()).stdout == "  150\n"
    assert cli("-d", IRIS, stdin="count\ndisplay 2\n").stdout == "  150\n2\n"


def test_as_a_filter():
    script = (
        "discrim knn pet*, group(species) k(5); import delimited -, clear; predict c; "
        "export delimited -"
    )
    done = cli("-q", "-d", IRIS, script, stdin="petlen,petwid\n1.4,0.2\n,1\n6.5,2.2\n")
    assert done.stdout == "petlen,petwid,c\n1.4,0.2,setosa\n,1.0,\n6.5,2.2,virginica\n"


def test_missing_words(tmp_path):
    (tmp_path / "a.csv").write_text("x,y\n1,a\n-99,b\nunknown,c\n")
    assert cli("-d", "a.csv", "--missing", "-99 unknown", "count if x < .").stdout == "  1\n"


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (["-d", "nothing.csv", "count"], 1, "r(601);"),
        (["capture count", "-d", COMMAND[0]], 1, "r(610);"),
        (["exit 7"], 1, "r(7);"),
        (["--jsno", "count"], 2, "--json"),
        (["--threads", "0", "count"], 2, "--threads"),
        (["-d", "-"], 2, "give the command"),
    ],
)
def test_exit_status(arguments, status, message):
    done = cli(*arguments)
    assert (done.returncode, done.stdout, message in done.stderr) == (status, "", True)


def test_do_files(tmp_path):
    (tmp_path / "sub").mkdir()
    (tmp_path / "sub" / "inner.do").write_text("local a inner\npreserve\nclear\n")
    (tmp_path / "my file.do").write_text(
        "args a b\nset obs 2\nrun sub\\inner\ndisplay \"`a'|`b'|\" ///\n _N\nif 1 {\n  "
        "oops\n}\ndisplay 99\n"
    )
    done = cli("do", "my file.do", "one two", "3")
    assert "> _N\none two|3|2\n".replace("> ", ">  ") in done.stdout
    assert (done.returncode, "99" in done.stdout) == (1, False)
    assert done.stderr.startswith("my file.do, line 7: command oops is unrecognized")
    assert "\n99\n" in cli('do "my file", nostop').stdout
    assert cli("-b", "do", "my file.do").stdout == ""
    assert (tmp_path / "my file.log").read_text().endswith("r(199);\n")


def test_logs_and_folders(tmp_path):
    cli(
        "mkdir out; cd out; log using a; display 1; log off; display 2; log close; "
        "sysuse iris; save b; erase b.dta"
    )
    assert (os.listdir("out"), (tmp_path / "out" / "a.log").read_text()) == (["a.log"], "1\n")


def test_json():
    done = cli(
        "--json",
        "-d",
        IRIS,
        "generate z = .; summarize z seplen; discrim knn pet*, group(species) k(1/3)",
    )
    made, summary, fit = map(json.loads, done.stdout.splitlines())
    assert (made["command"], made["N_missing"]) == ("generate z = .", 150)
    assert summary["mean"] == pytest.approx(876.5 / 150, rel=1e-15)
    assert fit["resubstitution"]["counts"]["values"][0][:3] == [50, 0, 0]


def test_sample_scripts():
    lines = cli("do", SAMPLES / "train_test.do").stdout.splitlines()
    no, yes = (
        line.split("|")[1].replace(",", "").split()
        for line in lines
        if line.strip().startswith(("No |", "Yes |"))
    )
    assert f"with {int(no[1]) + int(yes[0])} errors" in lines[-3]
    rates = [
        float(line.split()[1]) for line in cli("run", SAMPLES / "each_file.do").stdout.splitlines()
    ]
    assert (len(rates), sorted(rates)) == (3, rates)
    rows = [line.split() for line in cli("run", SAMPLES / "noise.do").stdout.splitlines()[1:]]
    for place in (1, 2):
        shares = [float(row[place]) for row in rows]
        assert (len(set(shares)), sorted(shares)) == (5, shares)


@pytest.mark.parametrize(
    "arguments",
    [
        ["--help"],
        ["-d", IRIS, "discrim knn x, group(y) k(3) measure(oops)"],
        ["-d", IRIS, "sumarize"],
    ],
)
def test_help_and_syntax_errors_need_no_pandas(arguments):
    imported = cli(*arguments, PYTHONPROFILEIMPORTTIME="1").stderr
    assert (" click" in imported, "pandas" in imported) == (True, False)


def test_an_ascii_locale(tmp_path):
    (tmp_path / "a.csv").write_text("größe\n日本\n", encoding="utf-8")
    done = cli("-d", "a.csv", "display größe", LC_ALL="C", PYTHONUTF8="0", PYTHONCOERCECLOCALE="0")
    assert done.stdout == "日本\n"


def test_shell_completion():
    done = cli(_KNNCLI_COMPLETE="bash_complete", COMP_WORDS="knncli discr", COMP_CWORD="1")
    assert done.stdout.split() == ["plain,discrim"]


def heed_ctrl_c():
    """A test run in the background would pass on its own deafness to Ctrl-C."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)


@contextmanager
def started(script):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(
        [*COMMAND, script], env=ENVIRONMENT, preexec_fn=heed_ctrl_c, **pipes
    ) as process:
        try:
            yield process
        finally:
            process.kill()


@posix_only
@pytest.mark.parametrize("command", ["list", "export delimited -"])
def test_a_closed_pipe_is_silent(command):
    with started(f"sysuse default; {command}") as process:
        process.stdout.readline()
        process.stdout.close()
        assert process.stderr.read() == b""


@posix_only
def test_ctrl_c_ends_a_search():
    with started(LONG_SEARCH.replace("discrim", "display 42; discrim")) as process:
        assert b"42\n" in process.stdout
        with pytest.raises(subprocess.TimeoutExpired):
            process.wait(1)
        process.send_signal(signal.SIGINT)
        assert (process.wait(30), process.stderr.read().split()) == (130, [b"--Break--", b"r(1);"])


@posix_only
def test_the_prompt(tmp_path):
    import pexpect

    environment = {
        **ENVIRONMENT,
        "HOME": str(tmp_path),
        "XDG_CONFIG_HOME": str(tmp_path),
        "TERM": "xterm",
        "PROMPT_TOOLKIT_NO_CPR": "1",
    }
    terminal = pexpect.spawn(
        sys.executable,
        [*COMMAND[1:], "-d", str(IRIS)],
        env=environment,
        encoding="utf-8",
        timeout=60,
        dimensions=(50, 200),
        preexec_fn=heed_ctrl_c,
    )

    def enter(keys, reply):
        terminal.expect_exact("\x1b[?2004h")  # the prompt is reading keys
        terminal.send(keys)
        terminal.expect_exact(reply)

    enter("summari\t", "ze")
    terminal.send(" spec\t")
    terminal.expect_exact("ies")
    terminal.send(" petlen, det\t")
    terminal.expect_exact("ail")
    terminal.send("\r")
    terminal.expect_exact("Kurtosis")
    enter("drop petlen nothing\r", "r(111);")
    enter("forvalues i = 20/21 {\r", "\x1b[?2004l")
    enter("display `i' * 2\r", "\x1b[?2004l")
    enter("}\r", "40\r\n42")
    enter("half a comm\x03", "--Break--")
    enter(f"preserve; clear; {LONG_SEARCH}\r", "Searching")
    terminal.sendintr()
    terminal.expect_exact("--Break--")
    enter("restore; display _N + petlen\r", "151.4")
    enter("ttest petlen == 3\r", "help scripts")
    enter(f'cd "{tmp_path}"; quietly discrim knn pet*, group(species) k(5)\r', "\x1b[?2004l")
    enter("knnplot confusion; knnplot confusion\r", "knnplot_confusion_2.png saved")
    enter("exit\r", "\x1b[?2004l")
    terminal.expect(pexpect.EOF)
    terminal.close()
    assert terminal.exitstatus == 0
    assert len(list(tmp_path.glob("*.png"))) == 2
    assert "drop petlen nothing" in next(tmp_path.rglob("history")).read_text()


def test_a_profiler_can_measure_a_run(tmp_path):
    profiled = [sys.executable, "-m", "cProfile", "-o", "profile", "-m", "knncli", "display 1"]
    subprocess.run(profiled, env=ENVIRONMENT, check=True, capture_output=True)
    functions = pstats.Stats(str(tmp_path / "profile")).get_stats_profile().func_profiles
    assert "run_script" in functions
