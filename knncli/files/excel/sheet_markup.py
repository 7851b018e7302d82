"""What calamine does not tell about a sheet, read from the XML of an .xlsx or .ods file.

calamine sets memory aside for the whole rectangle that the cells span, so this is read first.
"""

import re
import zipfile
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from string import ascii_uppercase
from xml.etree import ElementTree
from xml.parsers import expat

Place = tuple[int, int]  # a row and a column, from 0

_XLSX_CONTENTS = "xl/workbook.xml"
_XLSX_STYLES = "xl/styles.xml"
_XLSX_LINKS = "xl/_rels/workbook.xml.rels"
_ODS_CONTENTS = "content.xml"
# Parsing each element would take longer than loading the sheet, so its XML is searched as text.
_CELL = rb'<(?:\w+:)?c\s(?:[^>]*?\s)??r="([A-Z]{1,3})(\d+)"'
_FILLED_CELL = re.compile(_CELL + rb"[^>]*+(?<!/)>(?!</)")
_UNSAVED_FORMULA = re.compile(
    _CELL
    + rb"""
    (?![^>]*t="str") [^>]*+> \s*                          # text may truly be empty
    <(?:\w+:)?f\b [^>]*+> (?:[^<]*+</(?:\w+:)?f>)? \s*    # the formula
    (?: <(?:\w+:)?v\s*/> | <(?:\w+:)?v></(?:\w+:)?v> )?   # an empty value, or none
    \s* </(?:\w+:)?c>
    """,
    re.VERBOSE,
)
_FORMULA = re.compile(rb"[/:]f>")
_PERCENT_FORMAT = re.compile(rb'numFmtId="(?:9|10)"|formatCode="[^"]*%')


@dataclass
class Markup:
    """`rows` and `columns` reach from A1 to the last of the `filled` cells."""

    rows: int = 0
    columns: int = 0
    filled: int = 0
    may_show_percent: bool = False
    merged: list[tuple[Place, Place]] = field(default_factory=list)
    unsaved_formulas: list[Place] = field(default_factory=list)


def column_number(letters: str) -> int:
    """1 for A, and 27 for AA."""
    number = 0
    for letter in letters:
        number = number * len(ascii_uppercase) + ascii_uppercase.index(letter) + 1
    return number


def _members(path: Path) -> list[str]:
    if not zipfile.is_zipfile(path):
        return []
    with zipfile.ZipFile(path) as archive:
        return archive.namelist()


def xlsx_sheet(path: Path, sheet: str) -> Markup:
    """Nothing is known of a workbook in another format."""
    members = _members(path)
    if _XLSX_CONTENTS not in members or _XLSX_LINKS not in members:
        return Markup(may_show_percent=True)
    with zipfile.ZipFile(path) as archive:
        xml = archive.read(_xlsx_member(archive, sheet))
        styles = archive.read(_XLSX_STYLES) if _XLSX_STYLES in members else b""
    cells_in_column: Counter[bytes] = Counter()
    markup = Markup(may_show_percent=bool(_PERCENT_FORMAT.search(styles)))
    for cell in _FILLED_CELL.finditer(xml):
        cells_in_column[cell[1]] += 1
        markup.rows = max(markup.rows, int(cell[2]))
    markup.filled = cells_in_column.total()
    markup.columns = max((column_number(name.decode()) for name in cells_in_column), default=0)
    if _FORMULA.search(xml):
        for letters, row in _UNSAVED_FORMULA.findall(xml):
            markup.unsaved_formulas.append((int(row) - 1, column_number(letters.decode()) - 1))
    return markup


def _xlsx_member(archive: zipfile.ZipFile, sheet: str) -> str:
    """The name of the file in the archive that holds this sheet."""
    entries = ElementTree.fromstring(archive.read(_XLSX_CONTENTS)).iterfind(".//{*}sheet")
    entry = next(entry for entry in entries if entry.get("name") == sheet)
    link_id = next(value for key, value in entry.items() if key.endswith("}id"))
    links = ElementTree.fromstring(archive.read(_XLSX_LINKS))
    target = next(link.attrib["Target"] for link in links if link.get("Id") == link_id)
    ending = target.removeprefix("..").lower()  # it may start from xl/ or from the top
    return next(name for name in archive.namelist() if f"/{name.lower()}".endswith(ending))


def ods_sheets(path: Path) -> dict[str, Markup]:
    """By their names. There are none in a workbook of another format."""
    if _ODS_CONTENTS not in _members(path):
        return {}
    walker = _OdsWalker()
    parser = expat.ParserCreate()
    parser.StartElementHandler = walker.start
    with zipfile.ZipFile(path) as archive, archive.open(_ODS_CONTENTS) as xml:
        parser.ParseFile(xml)
    return walker.sheets


class _OdsWalker:
    """Cells have no addresses here, and one element may stand for many, so places are counted."""

    def __init__(self) -> None:
        self.sheets: dict[str, Markup] = {}
        self._sheet = Markup()
        self._rows = range(0)
        self._column = 0

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        if tag == "table:table":
            self._sheet = Markup()
            self.sheets[attributes.get("table:name", "")] = self._sheet
            self._rows = range(0)
        elif tag == "table:table-row":
            height = int(attributes.get("table:number-rows-repeated", 1))
            self._rows = range(self._rows.stop, self._rows.stop + height)
            self._column = 0
        elif tag in ("table:table-cell", "table:covered-table-cell"):
            self._cell(attributes)

    def _cell(self, attributes: dict[str, str]) -> None:
        sheet = self._sheet
        top = self._rows.start
        left = self._column
        width = int(attributes.get("table:number-columns-repeated", 1))
        self._column += width
        if attributes.get("office:value-type") == "percentage":
            sheet.may_show_percent = True
        if "office:value-type" in attributes:
            sheet.rows = self._rows.stop
            sheet.columns = max(sheet.columns, self._column)
            sheet.filled += len(self._rows) * width
        elif "table:formula" in attributes:
            sheet.unsaved_formulas.append((top, left))
        span = int(attributes.get("table:number-rows-spanned", 1))
        if span > 1:
            sheet.merged.extend(
                ((top, column), (top + span - 1, column)) for column in range(left, self._column)
            )
