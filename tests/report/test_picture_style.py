"""Drawing leaves matplotlib as it found it."""

import logging
import warnings
from concurrent.futures import ThreadPoolExecutor
from xml.etree import ElementTree

import matplotlib as mpl
import pytest

from knncli.report.pictures import style


def host_state():
    settings = {name: mpl.rcParams[name] for name in style.SETTINGS}
    return settings, logging.getLogger("matplotlib").level, list(warnings.filters)


def draw(path):
    with style.applied():
        figure = style.new_figure("From $1 to $2", width=2, height=2)
        style.save(figure, path, hint=pytest.fail)
    return path.read_bytes()


def test_settings_come_back_after_an_error():
    before = host_state()
    with pytest.raises(ZeroDivisionError), style.applied():
        assert mpl.rcParams["svg.hashsalt"] == "knncli"
        raise ZeroDivisionError
    assert host_state() == before


def test_threads_draw_the_same_picture_and_change_nothing(tmp_path):
    before = host_state()
    alone = draw(tmp_path / "alone.svg")
    with ThreadPoolExecutor(4) as pool:
        together = set(pool.map(draw, [tmp_path / f"{number}.svg" for number in range(12)]))
    assert together == {alone}
    assert b"From $1 to $2" in alone
    assert host_state() == before


def test_dollars_and_control_characters(tmp_path):
    with style.applied():
        figure = style.new_figure("From $x^ to y_$ \x01")
        figure.subplots().set_xticks([0], ["$a^$\x02"])
        style.save(figure, tmp_path / "a.svg", hint=pytest.fail)
    text = "".join(ElementTree.parse(tmp_path / "a.svg").getroot().itertext())
    assert "From $x^ to y_$ \ufffd" in text
    assert "$a^$\ufffd" in text
