"""The manual is complete, its generated parts are fresh, and its examples are true."""

import doctest
import re
import shutil

import pytest

from knncli import Session, limits
from knncli.cli import main as cli
from knncli.neighbors.measure_names import MEASURES
from knncli.stata.commands.knn.decision_options import DECIDING_NAMES
from knncli.stata.commands.table import COMMANDS
from knncli.stata.language.expressions import draws
from knncli.stata.language.expressions.functions import FUNCTIONS, NAMED
from knncli.stata.language.syntax import declared_options
from knncli.stata.manual.generated import generated_files
from knncli.stata.manual.pages import documented, pages, sections

import examples
from helpers import ROOT, failure

PAGES = pages()


def prose(text):
    return re.sub(r"<!-- syntax.*?```\n", "", text, flags=re.DOTALL)


def test_generated_text_is_fresh():
    for path, content in generated_files():
        assert path.read_text(encoding="utf-8") == content, "run: python -m knncli.stata.manual"


def test_every_page_is_linked():
    assert set(PAGES) == {path.stem for path in ROOT.glob("man/*.md")}
    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    assert [name for name in PAGES if f"(man/{name}.md)" not in readme] == []


@pytest.mark.parametrize("command", COMMANDS.all(), ids=lambda command: command.name)
def test_every_command_and_option_is_documented(command):
    [section] = [text for text in sections() if command.name in documented(text)]
    options = declared_options(command.syntax.options)
    if "#decisions)" in section:
        options = [option for option in options if option.name not in DECIDING_NAMES]
    assert [
        o.name for o in options if not re.search(rf"`[^`\n]*\b{o.name}\b", prose(section))
    ] == []
    assert command.syntax.usage() in Session().run(f"help {command.name}").text


def test_every_flag_function_measure_and_limit_is_documented():
    flags = [name for parameter in cli.knncli.params for name in parameter.opts if name[0] == "-"]
    measures = " ".join(MEASURES).lower().split()
    functions = {*FUNCTIONS, *draws.RANDOM, *NAMED}
    sizes = [f"{size:,}" for name, size in vars(limits).items() if name.isupper() and size < 2**53]
    assert [name for name in flags if f"`{name}" not in PAGES["index"]] == []
    assert [name for name in measures if f"`{name}`" not in PAGES["methods"].lower()] == []
    assert [
        name for name in functions if not re.search(rf"`{name}[`(]", PAGES["expressions"])
    ] == []
    assert [size for size in sizes if size not in PAGES["limits"]] == []


@pytest.mark.skipif(not shutil.which("bash"), reason="the examples are shell commands")
@pytest.mark.parametrize("page", examples.PAGES, ids=lambda page: page.name)
def test_examples_print_what_they_show(page, tmp_path):
    assert examples.refreshed(page, tmp_path) == page.read_text(encoding="utf-8")


def test_the_python_example(monkeypatch):
    monkeypatch.chdir(ROOT)
    outcome = doctest.testfile("man/python.md", module_relative=False, encoding="utf-8")
    assert (outcome.failed, outcome.attempted > 0) == (0, True)


def test_help_topics():
    assert Session().run("help").text.startswith("knncli\n======")
    assert "estat errorrate" in Session().run("help estat").text
    assert "did you mean tutorial?" in failure(Session(), "help tutoral").message


def slugs(text):
    headings = re.findall(r"(?m)^#+ (.*)", re.sub(r"(?s)```.*?```", "", text))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize(
    "page", [ROOT / "README.md", *ROOT.glob("man/**/*.md")], ids=lambda page: page.name
)
def test_links_lead_somewhere(page):
    text = re.sub(r"(?s)```.*?```|`[^`\n]*`", "", page.read_text(encoding="utf-8"))
    for file, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", text):
        target = (page.parent / file if file else page).read_text(encoding="utf-8")
        assert not anchor or anchor in slugs(target), f"{file}#{anchor}"


def test_sources_are_marked_only_where_they_are_explained():
    marked = {name for name, text in PAGES.items() if re.search(r"\[(seen|doc|ours)\b", text)}
    assert marked <= {"methods", "compatibility"}
