"""The interpreter as a guest: nesting within Python's own stack, and commands found in threads."""

import subprocess
import sys

from knncli import Session

from helpers import ROOT


def printed_by(program, *arguments):
    """Run in a new process, which has the default recursion limit and no command loaded."""
    command = [sys.executable, "-c", f"import sys, knncli\n{program}", *arguments]
    return subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=True).stdout


def test_a_hundred_levels_fit_the_default_stack():
    script = "forvalues i = 1/1 {\n" * 99 + "display 7\n" + "}\n" * 99
    program = "print(knncli.Session().run(sys.argv[1]).text, sys.getrecursionlimit())"
    assert printed_by(program, script).split() == ["7", "1000"]


def test_endless_do_files_reach_the_documented_limit(tmp_path):
    path = tmp_path / "again.do"
    path.write_text(f'do "{path}"\n')
    program = "try: knncli.Session().run(sys.argv[1])\nexcept knncli.KnnError as e: print(e)"
    assert "the limit is 100" in printed_by(program, f'do "{path}"')


def test_a_full_stack_is_an_ordinary_error():
    program = """
session = knncli.Session()
session.run("noisily display 1")
sys.setrecursionlimit(120)
try:
    session.run("noisily " * 90 + "display 1")
except knncli.KnnError as error:
    print(int(error.code), session.run("display 7").text)
"""
    assert printed_by(program).split() == ["1000", "7"]


def test_threads_load_commands_at_once():
    program = """
from concurrent.futures import ThreadPoolExecutor
sessions = [knncli.Session() for _ in range(8)]
script = "set obs 3; generate x = _n; summarize x"
with ThreadPoolExecutor(8) as pool:
    print(*pool.map(lambda session: int(session.run(script)["mean"]), sessions))
"""
    assert printed_by(program).split() == ["2"] * 8


def test_input_takes_rows_after_prefixes():
    session = Session()
    session.run("capture: quietly input x\n4\n5\nend")
    assert session.data["x"].tolist() == [4, 5]
