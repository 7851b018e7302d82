"""Loading data: import, insheet, use, sysuse and append."""

import math
import re
from dataclasses import replace
from pathlib import Path

import numpy as np

from knncli.data.dataset import Dataset, Variable
from knncli.data.edit.appending import appended
from knncli.data.text.cells import CellOptions
from knncli.errors import KnnError, ReturnCode, Span, Unsupported, counted, suggestion
from knncli.files import paths
from knncli.files.csv.delimiters import WHITESPACE
from knncli.files.layout.reporter import RowChoices
from knncli.files.load import load
from knncli.report.result import Note, Result
from knncli.stata.commands import Stores, command
from knncli.stata.language import words
from knncli.stata.language.expressions.qualifiers import selected
from knncli.stata.language.syntax import CHARACTER_NAMES, Call, Options
from knncli.stata.language.varlist import new_name, new_names, varlist
from knncli.stata.runtime.any_file import load_any
from knncli.stata.runtime.workspace import Workspace

CASE = "CASE(Preserve|Lower|Upper)"
ROW_CHOICES = "KEEPRows(numlist) SKIPRows(numlist)"
TEXT_OPTIONS = (
    "CLEAR DELIMiters(character) VARNames(#|nonames) ROWRange(first:last) PADrows "
    f"COLRange(first:last) {CASE} "
    "ENCoding(encoding) STRINGCols(numlist) NUMERICCols(numlist) DECIMALSEParator(character) "
    "GROUPSEParator(character) ASFLOAT ASDOUBle MISSing(words) "
    f"BINDQuotes(loose|strict|nobind) STRIPQuotes(default|yes|no) {ROW_CHOICES}"
)
ALL_COLUMNS = frozenset([0])
NO_HEADER = 0  # in place of the header's line
STATA_EXAMPLES = (
    "auto", "auto2", "autornd", "bplong", "bpwide", "cancer", "census", "citytemp", "citytemp4",
    "educ99gdp", "gnp96", "lifeexp", "network1", "network1a", "nlsw88", "nlswide1", "pop2000",
    "sandstone", "sp500", "surface", "tsline1", "tsline2", "uslifeexp", "uslifeexp2", "voter",
    "xtline1",
)  # fmt: skip


def check_clear(workspace: Workspace, options: Options) -> None:
    if "clear" not in options and workspace.data.changed and workspace.data.variables:
        raise KnnError(
            "no; data in memory would be lost. Save them first, or add the clear option",
            ReturnCode.UNSAVED_DATA,
        )


def loaded(workspace: Workspace, data: Dataset, source: Path | bytes) -> Result:
    name = source.name if isinstance(source, Path) else ""
    workspace.data = replace(data, changed=False, source=name)
    return Note(
        f"({counted(len(data.variables), 'var')}, {len(data):,} obs)",
        N=len(data),
        k=len(data.variables),
    )


def _range(options: Options, name: str) -> tuple[int, float]:
    if name not in options:
        return 1, math.inf
    first, last = words.partition(options[name], ":")
    start = words.integer(first, 1) if first and first.text != "f" else 1
    end = words.integer(last, start) if last and last.text != "l" else math.inf
    return start, end


def _columns(options: Options, name: str) -> frozenset[int]:
    if name not in options:
        return frozenset()
    if options[name].text == "_all":
        return ALL_COLUMNS
    return frozenset(int(number) for number in words.numlist(options[name]))


def _row_numbers(options: Options, name: str) -> frozenset[int]:
    numbers = words.numlist(options[name]) if name in options else []
    if any(number < 1 or number != int(number) for number in numbers):
        raise KnnError(f"{name}() takes whole numbers from 1", ReturnCode.SYNTAX, options[name])
    return frozenset(map(int, numbers))


def _row_choices(options: Options) -> RowChoices:
    kept = _row_numbers(options, "keeprows")
    skipped = _row_numbers(options, "skiprows")
    if kept & skipped:
        raise KnnError(
            f"row {min(kept & skipped)} is in both keeprows() and skiprows()",
            ReturnCode.SYNTAX,
            options["skiprows"],
        )
    return RowChoices(kept, skipped)


def cell_options(workspace: Workspace, options: Options, case: str = "lower") -> CellOptions:
    decimal = options.character("decimalseparator")
    grouping = options.character("groupseparator")
    if decimal not in ("", ".", ",") or (decimal and decimal == grouping):
        raise KnnError(
            "decimalseparator() is a point or a comma, and differs from groupseparator()",
            ReturnCode.SYNTAX,
            options["decimalseparator"],
        )
    storage = options.one_of("asfloat", "asdouble") or f"as{workspace.default_type}"
    missing_words = words.free_words(options["missing"].text) if "missing" in options else []
    return CellOptions(
        missing=frozenset(missing_words),
        decimal=decimal,
        grouping=grouping,
        string_columns=ALL_COLUMNS if "allstring" in options else _columns(options, "stringcols"),
        numeric_columns=_columns(options, "numericcols"),
        case=options.text("case", case),
        as_float=storage == "asfloat",
    )


def _source(workspace: Workspace, name: Span, extension: str) -> Path | bytes:
    if words.unquoted(name) == "-":
        return workspace.read_stdin()
    return workspace.find(name, extension)


def _renamed(data: Dataset, call: Call) -> Dataset:
    """Names before `using` replace the file's own."""
    if not (call.using and call.main):
        return data
    names = new_names(Dataset(), call.main)
    old = list(data.variables)
    kept = old[len(names) :]
    if len(names) > len(old) or set(names) & set(kept):
        raise KnnError(
            f"these names do not fit the file's {counted(len(old), 'variable')}",
            ReturnCode.SYNTAX,
            call.main,
        )
    return replace(data, variables=dict(zip(names + kept, data.variables.values(), strict=True)))


@command("import DELIMited", "[newvarlist using] filename", "using", TEXT_OPTIONS, stores=Stores.R)
def import_delimited(workspace: Workspace, call: Call) -> Result:
    options = call.options
    _refuse_choice(options, "bindquotes", "nobind")
    _refuse_choice(options, "stripquotes", "no")
    delimiter = _delimiter(options)
    header_line = _header_line(options["varnames"]) if "varnames" in options else None
    return _import_text(workspace, call, cell_options(workspace, options), delimiter, header_line)


def _delimiter(options: Options) -> str:
    if "delimiters" in options and words.unquoted(options["delimiters"]) == WHITESPACE:
        return WHITESPACE
    return options.character("delimiters")


def _refuse_choice(options: Options, name: str, choice: str) -> None:
    if options.text(name) == choice:
        raise Unsupported(
            f"{name}({choice}) is not supported: quotes around a value always bind it, "
            "and are taken off",
            options[name],
        )


def _without_quotes(data: Dataset) -> Dataset:
    stripped = {}
    for name, variable in data.variables.items():
        if variable.is_text:
            texts = [text.replace('"', "") for text in variable.values]
            stripped[name] = variable._replace(content=np.array(texts, dtype=object))
    return replace(data, variables={**data.variables, **stripped})


def _header_line(varnames: Span) -> int:
    if re.fullmatch("non(am?e?s?)?", varnames.text):  # nonames, abbreviated
        return NO_HEADER
    return words.integer(varnames, 0)


@command(
    "insheet",
    "[newvarlist] using filename",
    "using",
    "CLEAR Comma Tab DELIMiter(character) Names NONames CASE DOUBle MISSing(words)",
)
def insheet(workspace: Workspace, call: Call) -> Result:
    options = call.options
    chosen = options.one_of("comma", "tab", "delimiter") or ""
    delimiter = options.character("delimiter") or CHARACTER_NAMES.get(chosen, "")
    header_line = {"names": 1, "nonames": NO_HEADER}.get(options.one_of("names", "nonames") or "")
    cells = cell_options(workspace, options)
    cells = cells._replace(
        case="preserve" if "case" in options else "lower",
        as_float=cells.as_float and "double" not in options,
    )
    return _import_text(workspace, call, cells, delimiter, header_line)


def _import_text(
    workspace: Workspace, call: Call, cells: CellOptions, delimiter: str, header_line: int | None
) -> Result:
    from knncli.files.csv.csv_reader import TextOptions, read_delimited

    options = call.options
    settings = TextOptions(
        cells,
        delimiter=delimiter or None,
        header_line=header_line,
        lines=_range(options, "rowrange") if "rowrange" in options else None,
        choices=_row_choices(options),
        columns=_range(options, "colrange"),
        encoding=options.text("encoding") or None,
        pads_rows="padrows" in options,
    )
    source = _source(workspace, call.file(), ".csv")
    check_clear(workspace, options)
    data = read_delimited(source, settings, workspace.reader)
    if options.text("stripquotes") == "yes":
        data = _without_quotes(data)
    return loaded(workspace, _renamed(data, call), source)


@command(
    "import EXCel",
    "[newvarlist using] filename",
    "using",
    f"CLEAR SHeet(name) CELLRAnge(A1:D9) FIRSTrow ALLstring {CASE} "
    f"STRINGCols(numlist) DECIMALSEParator(character) MISSing(words) {ROW_CHOICES}",
    stores=Stores.R,
)
def import_excel(workspace: Workspace, call: Call) -> Result:
    from knncli.files.excel.excel_reader import read_excel

    options = call.options
    path = workspace.find(call.file(), ".xlsx")
    check_clear(workspace, options)
    cells = cell_options(workspace, options, case="preserve")._replace(as_float=False)
    data = read_excel(
        path,
        cells,
        workspace.console.hint,
        sheet=options.text("sheet"),
        cell_range=options.text("cellrange"),
        choices=_row_choices(options),
        first_row="firstrow" in options,
    )
    return loaded(workspace, _renamed(data, call), path)


@command("import parquet", "filename", "using", f"CLEAR {CASE} MISSing(words)")
def import_parquet(workspace: Workspace, call: Call) -> Result:
    from knncli.files.parquet import read_parquet

    path = workspace.find(call.file(), ".parquet")
    check_clear(workspace, call.options)
    data = read_parquet(path, cell_options(workspace, call.options), workspace.reader.hint)
    return loaded(workspace, data, path)


@command("Use", "[varlist using] filename", "if in using", "CLEAR MISSing(words)")
def use(workspace: Workspace, call: Call) -> Result:
    path = workspace.find(call.file(), ".dta")
    check_clear(workspace, call.options)
    data = load(path, cell_options(workspace, call.options), workspace.reader)
    workspace.data = data  # where `if` looks for its variables
    data = data.rows(selected(workspace, call).rows)
    if call.using and call.main:
        data = data.keeping(varlist(data, call.main))
    sizes = loaded(workspace, data, path).values()
    if data.label:
        return Note(f"({data.label})", **sizes)
    return Note(**sizes)


@command("sysuse", "name", options="CLEAR")
def sysuse(workspace: Workspace, call: Call) -> Result:
    known = {path.stem.lower(): path for path in sorted(paths.bundled("sample_data").glob("*.csv"))}
    name = words.unquoted(call.words(1, 1)[0]).lower().removesuffix(".dta").removesuffix(".csv")
    if name == "dir":
        return Note(" ".join(known), names=list(known))
    if name in STATA_EXAMPLES:
        raise Unsupported(
            f"{name} comes with Stata, and is not bundled; there are: {', '.join(known)}",
            call.main,
            code=ReturnCode.FILE_NOT_FOUND,
        )
    if name not in known:
        advice = suggestion(name, known, otherwise=f"; there are: {', '.join(known)}")
        raise KnnError(f"{name} is not bundled{advice}", ReturnCode.FILE_NOT_FOUND, call.main)
    check_clear(workspace, call.options)
    return loaded(workspace, load_any(workspace, known[name]), known[name])


@command("APpend", "using filenames", "using", "GENerate(newvar) KEEP(varlist) FORCE")
def append(workspace: Workspace, call: Call) -> None:
    if call.main or not call.using:
        raise call.misused()
    data = workspace.data
    options = call.options
    sizes = [len(data)]
    for name in words.words(call.using):
        more = load_any(workspace, workspace.find(name, ".dta"))
        if "keep" in options:
            more = more.keeping(varlist(more, options["keep"]))
        data = appended(data, more, force="force" in options)
        sizes.append(len(more))
    if "generate" in options:
        marker = new_name(data, options.text("generate"), options["generate"])
        file_numbers = np.repeat(np.arange(len(sizes)), sizes)
        data = data.with_variables({marker: Variable.of(file_numbers)})
    workspace.data = data
