"""A cache never stops a job."""

import shutil
import subprocess
import sys
from pathlib import Path

from knncli.cli import prompt

from helpers import ENVIRONMENT, cli

SUM_OF_GAPS = """
import numpy as np
from knncli.neighbors.filters.compiled_filters import _sum_gaps
keys = np.zeros((1, 1), np.int16)
_sum_gaps(np.array([[1, 2, 3, 4]], np.int16), np.array([[4, 3, 2, 1]], np.int16), keys)
print(keys[0, 0])
"""


def test_compiled_code_runs_whatever_the_state_of_its_cache(tmp_path):
    def run():
        environment = {**ENVIRONMENT, "NUMBA_CACHE_DIR": str(tmp_path)}
        assert (
            int(subprocess.check_output([sys.executable, "-c", SUM_OF_GAPS], env=environment)) == 8
        )

    run()
    [index] = tmp_path.rglob("*.nbi")
    [code] = tmp_path.rglob("*.nbc")
    whole = index.read_bytes()
    code.write_bytes(code.read_bytes()[:100])
    run()
    for length in (0, len(whole) // 2):
        index.write_bytes(whole[:length])
        run()
        assert index.read_bytes() != whole[:length]  # the next run can use it again
    index.unlink()
    index.mkdir()  # which not even root can read or write as a file
    run()


def test_a_picture_is_drawn_whatever_the_state_of_the_font_cache(tmp_path):
    script = "sysuse iris; discrim lda sep*, group(species); knnplot confusion, sav(p, replace)"
    folder = tmp_path / "cache"
    assert cli(script, MPLCONFIGDIR=str(folder)).returncode == 0
    [fonts] = folder.glob("fontlist*.json")
    fonts.write_text("{")
    assert cli(script, MPLCONFIGDIR=str(folder)).returncode == 0
    shutil.rmtree(folder)
    folder.touch()
    assert cli(script, MPLCONFIGDIR=str(folder)).returncode == 0


def test_the_prompt_does_without_its_history_file(tmp_path, monkeypatch):
    monkeypatch.setattr("click.get_app_dir", lambda name: str(tmp_path))
    Path("history").mkdir()
    history = prompt._history()
    assert list(history.load_history_strings()) == []
    history.append_string("count")
    assert history.get_strings() == ["count"]
