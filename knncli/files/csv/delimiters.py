"""Working out, from the top of a text file, what parts its values."""

import re
from collections import Counter

from knncli.data.text.cells import is_number
from knncli.files.layout.records import COMMENT_MARKS, LINE_END

# On a tie the first wins: commas turn up inside numbers and text far more than the others do.
DELIMITERS = "\t;|,"
WHITESPACE = "whitespace"  # any run of blanks and tabs
ALIGNED = "aligned"  # two or more blanks, as single ones part the words of a value
_WIDE_GAP = re.compile(r" {2,}")
DECLARATION = re.compile(r'"?sep=([\t ,;:|^~])"?\s*\n')
# The quote comes first, as a pattern that starts with a plain character is found far faster.
_QUOTED = re.compile(r'"(?<![^\s,;|]")(?:[^"]|"")*+"')
_QUOTED_VALUE = '""'  # stands for any value in quotes
# Titles, or a header that gives row names no name, keep some lines from agreeing in width.
_MOST = 0.6


def find_delimiter(text: str) -> str:
    """Pick the delimiter that gives the most lines the same number of cells."""
    declared = DECLARATION.match(text)
    if declared:
        return declared[1]
    lines = [line for line in re.split(LINE_END, _QUOTED.sub(_QUOTED_VALUE, text)) if line.strip()]
    uncommented = [line for line in lines if not _is_comment(line)]
    lines = uncommented or lines
    agreements = {
        delimiter: _agreement([line.count(delimiter) + 1 for line in lines])
        for delimiter in DELIMITERS
    }
    best = max(DELIMITERS, key=agreements.__getitem__)
    by_whitespace = _whitespace_agreement(lines)
    if by_whitespace > agreements[best]:
        return WHITESPACE
    if best == "\t" and by_whitespace == agreements[best] > 0 and _has_run_of_numbers(lines):
        return WHITESPACE
    if agreements[best] > 0:
        return best
    by_wide_gaps = _agreement([len(_WIDE_GAP.split(line.strip())) for line in lines])
    return ALIGNED if by_wide_gaps > _MOST and len(lines) > 1 else ","


def _is_comment(line: str) -> bool:
    """A semicolon may also follow an empty first cell, and then there are usually more."""
    return line.startswith(COMMENT_MARKS) and not (line[0] == ";" and line.count(";") > 1)


def _agreement(widths: list[int]) -> float:
    """Find the share of lines with the commonest width, or 0 if that is a single cell."""
    counts = Counter(widths)
    commonest = max(counts, key=lambda width: (counts[width], width), default=1)
    return counts[commonest] / len(widths) if commonest > 1 else 0


def _whitespace_agreement(lines: list[str]) -> float:
    """Blanks also part the words of one value, so numbers or quotes must show a table."""
    agreement = _agreement([len(line.split()) for line in lines])
    if agreement <= _MOST:
        return 0
    last = lines[-1].split()
    words = [cell for cell in last if cell != _QUOTED_VALUE and not is_number(cell)]
    if any(delimiter in word for word in words for delimiter in DELIMITERS):
        return 0
    is_regular = agreement == 1 and len(words) < len(last)
    return agreement if is_regular or len(words) < len(last) / 2 or _QUOTED_VALUE in last else 0


def _has_run_of_numbers(lines: list[str]) -> bool:
    """Whether, between the same two tabs, each of the last lines has several numbers."""

    def is_run(cell: str) -> bool:
        numbers = [word for word in cell.split() if is_number(word)]
        return len(numbers) > 2 and not is_number(cell.strip())

    return all(any(map(is_run, line.split("\t"))) for line in lines[len(lines) // 2 :])


def with_plain_blanks(text: str) -> str:
    """Turn tabs outside quotes into blanks, and drop the blanks that part no values."""
    parts = text.split('"')
    parts[::2] = [part.replace("\t", " ") for part in parts[::2]]
    trimmed = "\n".join(line.rstrip(" \r") for line in '"'.join(parts).split("\n"))
    return re.sub(r"(?m)^([#%]) +", r"\1", trimmed)  # the mark before a header is no column


def with_tabs_for_gaps(text: str) -> str:
    """Put a tab for each wide gap between values, outside quotes."""
    trimmed = "\n".join(line.strip(" ") for line in re.split(LINE_END, text))
    parts = trimmed.split('"')
    parts[::2] = [_WIDE_GAP.sub("\t", part) for part in parts[::2]]
    return '"'.join(parts)


def with_loose_quotes_kept(text: str, delimiter: str) -> str:
    """Quote each cell that goes on after its closing quote, so that it is read as written."""
    edges = re.escape(delimiter) + r"\r\n"
    quoted = rf'"(?:[^"]++|"")*+"[ \t]*(?![^{edges}])'
    loose = rf'"[^"{edges}]*+"[^{edges}]*+'

    def requoted(cell: re.Match[str]) -> str:
        if not cell["loose"]:
            return cell[0]
        return '"' + cell["loose"].replace('"', '""') + '"'

    return re.sub(rf"(?<![^{edges}]) *+(?:{quoted}|(?P<loose>{loose}))", requoted, text)
