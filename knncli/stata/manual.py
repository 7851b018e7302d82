"""The manual: the pages in man/, with each command's syntax filled in from its declaration.

`python -m knncli.stata.manual` rewrites the generated parts: the syntax blocks and man/knncli.1.
"""

import re
from collections.abc import Iterator
from pathlib import Path
from textwrap import fill, wrap

from knncli import __version__
from knncli.data.io.files import bundled
from knncli.errors import KnnError, ReturnCode, Span, suggestion
from knncli.stata.commands import Command, all_commands, find_command
from knncli.stata.language import words
from knncli.stata.language.syntax import declared_options

INDEX = "index"
_SYNTAX = re.compile(r"<!-- syntax: (.*?) -->\n(?:```text\n.*?```\n)?", re.DOTALL)
_LINK = re.compile(r"\[([^\]]*)\]\(([\w-]+)\.md[^)]*\)")
_ROFF = {"\\": r"\e", "-": r"\-", "'": r"\(aq", "`": r"\(ga", "^": r"\(ha", "~": r"\(ti"}


def pages() -> dict[str, str]:
    """In the order in which the index links to them."""
    folder = bundled("man")
    index = (folder / f"{INDEX}.md").read_text(encoding="utf-8")
    names = dict.fromkeys([INDEX, *(link[2] for link in _LINK.finditer(index))])
    return {name: (folder / f"{name}.md").read_text(encoding="utf-8") for name in names}


def documented(text: str) -> list[str]:
    """The commands whose syntax the text shows."""
    return [name for names in _SYNTAX.findall(text) for name in names.split(", ")]


def _syntax_lines(command: Command) -> Iterator[str]:
    yield command.syntax.usage()
    options = [
        option.spelling + option.usage()[len(option.name) :].replace(" ", "\0")
        for option in declared_options(command.syntax.options)
    ]
    yield from (
        line.replace("\0", " ")
        for line in wrap(
            " ".join(options),
            92,
            initial_indent="    ",
            subsequent_indent="    ",
            break_on_hyphens=False,
        )
    )


def with_syntax(text: str) -> str:
    commands = {command.name: command for command in all_commands()}

    def block(marker: re.Match[str]) -> str:
        lines = [line for name in marker[1].split(", ") for line in _syntax_lines(commands[name])]
        return "\n".join([f"<!-- syntax: {marker[1]} -->", "```text", *lines, "```", ""])

    return _SYNTAX.sub(block, text)


def sections() -> Iterator[str]:
    for text in pages().values():
        yield from re.split(r"\n(?=## )", text)


def _blocks(text: str) -> Iterator[tuple[str, list[str]]]:
    """A page as headings, code, tables and prose, without Markdown's own marks."""
    text = re.sub(r"<!--.*?-->\n|!\[.*\n", "", text)
    for place, part in enumerate(re.split(r"(?m)^```.*\n", text)):
        if place % 2:
            yield "code", part.rstrip("\n").split("\n")
            continue
        part = _LINK.sub(
            lambda link: link[2] if link[1] == link[2] else f"{link[1]} (help {link[2]})", part
        )
        for paragraph in filter(None, map(str.strip, part.split("\n\n"))):
            lines = [
                re.sub(r"`` (.*?) ``|`([^`]*)`|\*\*", lambda code: code[1] or code[2] or "", line)
                for line in paragraph.split("\n")
            ]
            if paragraph.startswith("|"):
                yield "code", _table(lines)
            else:
                yield "heading" if paragraph.startswith("#") else "prose", lines


def _table(lines: list[str]) -> list[str]:
    from tabulate import tabulate

    heads, _, *rows = (
        [cell.strip().replace("\\|", "|") for cell in re.split(r"(?<!\\)\|", line)[1:-1]]
        for line in lines
    )
    widths = [max(len(row[column]) for row in rows) for column in range(len(heads))]
    while sum(widths) + 2 * len(widths) > 90:
        widths[widths.index(max(widths))] -= 1
    wrapped = [
        [
            fill(cell, max(width, 1), break_on_hyphens=False)
            for cell, width in zip(row, widths, strict=True)
        ]
        for row in rows
    ]
    table = tabulate(wrapped, heads, disable_numparse=True)
    return [line.rstrip() for line in table.split("\n")]


def plain(text: str) -> str:
    paragraphs = []
    for kind, lines in _blocks(text):
        if kind == "heading":
            title = lines[0].lstrip("# ")
            lines = [title, ("=" if lines[0].startswith("# ") else "-") * len(title)]
        paragraphs.append(
            "\n".join(f"{'    ' * (kind == 'code')}{line}".rstrip() for line in lines)
        )
    return "\n\n".join(paragraphs)


def help_text(topic: Span) -> str:
    known = pages()
    if (topic.text or INDEX) in known:
        return plain(known[topic.text or INDEX])
    names = [command.name for command in all_commands()]
    found = find_command(topic)
    if found and " " in found[0].name:
        wanted = {found[0].name}
    else:  # a whole family, such as estat, or a member by its own name, such as classtable
        stems = {
            c.name
            for c in all_commands()
            if words.abbreviates(topic.text, c.syntax.name.split()[0])
        }
        wanted = stems or {name for name in names if name.endswith(f" {topic.text}")}
    if not wanted:
        advice = suggestion(topic.text, [*known, *names], "; knncli help lists the topics")
        raise KnnError(f"no help for {topic.text}{advice}", ReturnCode.NOT_FOUND, topic)
    return "\n\n".join(
        plain(section) for section in sections() if wanted.intersection(documented(section))
    )


def _escaped(line: str) -> str:
    line = "".join(_ROFF.get(c, c if c.isascii() else rf"\[u{ord(c):04X}]") for c in line)
    return rf"\&{line}" if line.startswith(".") else line


def man_page() -> str:
    lines = [
        f'.TH KNNCLI 1 "" "knncli {__version__}" "User Commands"',
        ".nh",
        ".ad l",
        ".SH NAME",
        r"knncli \- k-nearest-neighbour discriminant analysis in Stata's syntax",
    ]
    for kind, block in _blocks("\n".join(pages().values())):
        if kind == "heading":
            title = block[0].lstrip("# ")
            lines.append(
                f".SH {_escaped(title.upper())}"
                if block[0].startswith("# ")
                else f".SS {_escaped(title)}"
            )
        elif kind == "code":
            lines += [".PP", ".RS 2", ".nf", *map(_escaped, block), ".fi", ".RE"]
        else:
            lines += [
                ".PP",
                *(
                    ".IP \\(bu 2\n" + _escaped(line[2:])
                    if line.startswith("- ")
                    else _escaped(line.lstrip())
                    for line in block
                ),
            ]
    return "\n".join(lines) + "\n"


def generated_files() -> Iterator[tuple[Path, str]]:
    """Each file with generated text, as it should be. The man page comes last, as it reads the
    rest.
    """
    for name, text in pages().items():
        yield bundled("man") / f"{name}.md", with_syntax(text)
    yield bundled("man") / "knncli.1", man_page()


if __name__ == "__main__":
    for path, content in generated_files():
        path.write_text(content, encoding="utf-8", newline="\n")
