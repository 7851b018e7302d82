"""The manual as plain text, by topic."""

from knncli.errors import KnnError, ReturnCode, Span, suggestion
from knncli.stata.language.syntax import AFTER
from knncli.stata.language.words import abbreviates
from knncli.stata.manual.pages import INDEX, documented, pages, parts, sections
from knncli.stata.runtime.command_table import CommandTable

UNDERLINES = {"title": "=", "heading": "-"}


def plain(text: str) -> str:
    paragraphs = []
    for kind, lines in parts(text):
        if kind in UNDERLINES:
            lines = [lines[0], UNDERLINES[kind] * len(lines[0])]
        elif kind == "code":
            lines = [f"    {line}" for line in lines]
        paragraphs.append("\n".join(line.rstrip() for line in lines))
    return "\n\n".join(paragraphs)


def help_text(topic: Span, commands: CommandTable) -> str:
    """Return a whole page, or the sections about a command."""
    known = pages()
    page = topic.text or INDEX
    if page in known:
        return plain(known[page])
    wanted = _commands_meant(topic, commands)
    if not wanted:
        topics = [*known, *map(str.lower, commands.modules)]
        advice = suggestion(topic.text, topics, "; help alone lists the topics")
        raise KnnError(f"no help for {topic.text}{advice}", ReturnCode.NOT_FOUND, topic)
    return "\n\n".join(
        plain(section) for section in sections() if wanted.intersection(documented(section))
    )


def _commands_meant(topic: Span, commands: CommandTable) -> set[str]:
    """A topic is a command, a family such as estat, or a member alone, such as classtable."""
    if AFTER in topic.text and topic.text in map(str.lower, commands.modules):
        return {topic.text}
    found = commands.find(topic)
    if found and " " in found[0].name:
        return {found[0].name}
    family = {name.lower() for name in commands.modules if abbreviates(topic.text, name.split()[0])}
    if family:
        return family
    return {name for name in map(str.lower, commands.modules) if name.endswith(f" {topic.text}")}
