"""What is generated from the declarations: the table of commands, syntax blocks, the man page."""

import re
from collections.abc import Iterator
from pathlib import Path
from textwrap import wrap

from knncli.files.paths import bundled
from knncli.stata.language.syntax import Option, Syntax, declared_options
from knncli.stata.manual.pages import SYNTAX_BLOCK, pages
from knncli.stata.manual.roff import man_page
from knncli.stata.runtime.command_table import CommandTable, declared_in

PACKAGE = "knncli.stata.commands"
FOLDER = Path(__file__).parents[1] / "commands"
SYNTAX_WIDTH = 92
INDENT = "    "
UNBREAKABLE = "\0"  # stands for a space at which a line may not wrap
# Many commands take these, which the manual explains once.
DECISION_OPTIONS = {"priors", "ties", "costs", "cutoff", "positive", "threshold"}
TABLE_SOURCE = '''\
"""The module of each command. Do not edit: `python -m knncli.stata.manual` writes this file."""

from knncli.stata.runtime.command_table import CommandTable

COMMANDS = CommandTable(
    "{package}",
    {{
{rows}
    }},
)
'''


def generated_files() -> Iterator[tuple[Path, str]]:
    """Yield each file as it should be. The man page comes last, as it reads the other pages."""
    commands = discover_commands()
    rows = [f'        "{name}": "{module}",' for name, module in commands.modules.items()]
    yield FOLDER / "table.py", TABLE_SOURCE.format(package=PACKAGE, rows="\n".join(rows))
    syntaxes = {command.name: command.syntax for command in commands.all()}
    for name, text in pages().items():
        yield bundled("man") / f"{name}.md", _with_syntax(text, syntaxes)
    yield bundled("man") / "knncli.1", man_page()


def discover_commands() -> CommandTable:
    """Build the table from the modules themselves, so that a stale one does no harm."""
    modules: dict[str, str] = {}
    for path in FOLDER.glob("*/[!_]*.py"):
        module = f"{path.parent.name}.{path.stem}"
        for spelling in declared_in(f"{PACKAGE}.{module}"):
            if spelling in modules:
                raise ValueError(f"{spelling} is declared in {modules[spelling]} and in {module}")
            modules[spelling] = module
    return CommandTable(PACKAGE, {name: modules[name] for name in sorted(modules, key=str.lower)})


def _with_syntax(text: str, syntaxes: dict[str, Syntax]) -> str:
    def block(marker: re.Match[str]) -> str:
        # A command may be declared alike for several kinds of fit.
        entries = ["\n".join(_syntax_lines(syntaxes[name])) for name in marker[1].split(", ")]
        lines = dict.fromkeys(entries)
        return "\n".join([f"<!-- syntax: {marker[1]} -->", "```text", *lines, "```", ""])

    return SYNTAX_BLOCK.sub(block, text)


def _syntax_lines(syntax: Syntax) -> list[str]:
    options = declared_options(syntax.options)
    deciding = [option for option in options if option.name in DECISION_OPTIONS]
    if len(deciding) < len(DECISION_OPTIONS):
        deciding = []
    working = [_spelled(one) for one in options if not one.no_effect and one not in deciding]
    if deciding:
        working.append(f"decision{UNBREAKABLE}options")
    idle = [_spelled(option) for option in options if option.no_effect]
    lines = [syntax.usage(), *_wrapped(working)]
    if idle:
        lines += _wrapped(["with no effect:", *idle])
    return lines


def _spelled(option: Option) -> str:
    return option.spelling + option.usage().removeprefix(option.name).replace(" ", UNBREAKABLE)


def _wrapped(options: list[str]) -> list[str]:
    lines = wrap(
        " ".join(options),
        SYNTAX_WIDTH,
        initial_indent=INDENT,
        subsequent_indent=INDENT,
        break_on_hyphens=False,
    )
    return [line.replace(UNBREAKABLE, " ") for line in lines]
