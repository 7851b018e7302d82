"""Keeping a spreadsheet from running the text of a CSV file as a formula.

An apostrophe goes before such text when it is written, and comes off when it is read.
"""

import re

GUARD = "'"
# A sign or @ is harmless without a call, a link to a program or a reference to another sheet.
# Text that looks guarded already is guarded again, so that it too reads back as it was.
NEEDS_GUARD = re.compile(r"'*\s*(?:=|[-+@][^(|!]*[(|!])")


def unguarded(cell: str) -> str:
    if cell.startswith(GUARD) and NEEDS_GUARD.match(cell):
        return cell.removeprefix(GUARD)
    return cell
