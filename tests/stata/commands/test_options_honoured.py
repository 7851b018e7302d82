"""Accepted means honoured: a handler reads each option, or declares that it has no effect."""

import re

import pytest

from knncli import Session
from knncli.stata.commands import command
from knncli.stata.commands.table import COMMANDS
from knncli.stata.language.syntax import declared_options
from knncli.stata.manual.pages import pages

from option_reads import options_read_by

EVERY_COMMAND = pytest.mark.parametrize("declared", COMMANDS.all(), ids=lambda each: each.name)
COLOURS = ("red", "green")


def unread(declared):
    read = options_read_by(declared.run)
    options = declared_options(declared.syntax.options)
    return [option.name for option in options if not option.no_effect and option.name not in read]


@EVERY_COMMAND
def test_every_option_is_read(declared):
    assert unread(declared) == [], "read these, or mark them with ~; see tests/option_reads.py"


@EVERY_COMMAND
def test_the_manual_says_why_an_option_has_no_effect(declared):
    section = pages()["compatibility"].partition("## Options with no effect")[2].split("\n## ")[0]
    rows = re.findall(r"^\|(.*?)\|(.*?)\|", section, flags=re.MULTILINE)
    cells = [options for commands, options in rows if f"`{declared.name}`" in commands]
    listed = re.findall(r"`(\w+)", "".join(cells))
    options = declared_options(declared.syntax.options)
    assert sorted(listed) == sorted(option.name for option in options if option.no_effect)


def _width(options):
    return options.integer("width", 1)


def _never_called(options):
    return "elsewhere" in options


@command("paint", options="WET WIDTH(#) RED GREEN IDLE~ FORGOTTEN MENTIONED ELSEWHERE THICK THIN")
def paint(workspace, call):
    call.options.one_of("thick", "thin")
    colours = [colour for colour in COLOURS if colour in call.options]
    return "wet" in call.options, _width(call.options), colours, "mentioned"


def test_unread_options_are_found():
    [declared] = paint.declared_commands
    assert unread(declared) == ["forgotten", "mentioned", "elsewhere", "thick", "thin"]


def test_help_shows_the_mark():
    assert "with no effect: STABLE" in Session().run("help sort").text
