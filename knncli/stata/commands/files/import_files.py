"""Loading data: import, insheet, use, sysuse and append."""

import math
import re
from dataclasses import replace
from pathlib import Path

import numpy as np

from knncli.data.cells import CellOptions
from knncli.data.combine import appended
from knncli.data.dataset import Dataset, Variable
from knncli.data.io import files
from knncli.data.io.load import load
from knncli.errors import KnnError, ReturnCode, Span, counted, suggestion
from knncli.report.result import Note, Result
from knncli.stata.commands import command
from knncli.stata.language import words
from knncli.stata.language.qualifiers import selected
from knncli.stata.language.syntax import CHARACTER_NAMES, Call, Options
from knncli.stata.language.varlist import new_name, new_names, varlist
from knncli.stata.runtime.workspace import Workspace

CASE = "CASE(Preserve|Lower|Upper)"
TEXT_OPTIONS = (
    "CLEAR DELIMiters(character) VARNames(#|nonames) ROWRange(first:last) "
    f"COLRange(first:last) {CASE} "
    "ENCoding(encoding) STRINGCols(numlist) NUMERICCols(numlist) DECIMALSEParator(character) "
    "GROUPSEParator(character) ASFLOAT ASDOUBle MISSing(words) BINDQuotes(rule) STRIPQuotes(rule)"
)


def _check_clear(workspace: Workspace, options: Options) -> None:
    if "clear" not in options and workspace.data.changed and workspace.data.variables:
        raise KnnError(
            "no; data in memory would be lost. Save them first, or add the clear option",
            ReturnCode.UNSAVED_DATA,
        )


def _loaded(workspace: Workspace, data: Dataset, source: Path | bytes) -> Result:
    workspace.data = replace(
        data, changed=False, source="" if isinstance(source, bytes) else source.name
    )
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
    return start, words.integer(last, start) if last and last.text != "l" else math.inf


def _columns(options: Options, name: str) -> frozenset[int]:
    if name not in options:
        return frozenset()
    return frozenset(
        [0] if options[name].text == "_all" else map(int, words.numlist(options[name]))
    )


def _cell_options(workspace: Workspace, options: Options, case: str = "lower") -> CellOptions:
    decimal, grouping = options.character("decimalseparator"), options.character("groupseparator")
    if decimal not in ("", ".", ",") or (decimal and decimal == grouping):
        raise KnnError(
            "decimalseparator() is a point or a comma, and differs from groupseparator()",
            ReturnCode.SYNTAX,
            options["decimalseparator"],
        )
    storage = options.one_of("asfloat", "asdouble") or "as" + workspace.default_type
    return CellOptions(
        frozenset(words.free_words(options["missing"].text) if "missing" in options else []),
        decimal,
        grouping,
        frozenset([0]) if "allstring" in options else _columns(options, "stringcols"),
        _columns(options, "numericcols"),
        options.text("case", case),
        storage == "asfloat",
    )


def _source(workspace: Workspace, name: Span, extension: str) -> Path | bytes:
    return (
        workspace.read_stdin() if words.unquoted(name) == "-" else workspace.find(name, extension)
    )


def _renamed(data: Dataset, call: Call) -> Dataset:
    """Names before `using` replace the file's own."""
    if not (call.using and call.main):
        return data
    names, old = new_names(Dataset(), call.main), list(data.variables)
    if len(names) > len(old) or set(names) & set(old[len(names) :]):
        raise KnnError(
            f"these names do not fit the file's {counted(len(old), 'variable')}",
            ReturnCode.SYNTAX,
            call.main,
        )
    return replace(
        data, variables=dict(zip(names + old[len(names) :], data.variables.values(), strict=True))
    )


@command("import DELIMited", "[newvarlist using] filename", "using", TEXT_OPTIONS)
@command(
    "insheet",
    "[newvarlist] using filename",
    "using",
    "CLEAR Comma Tab DELIMiter(character) Names NONames CASE DOUBle MISSing(words)",
)
def import_delimited(workspace: Workspace, call: Call) -> Result:
    options = call.options
    delimiter = (
        options.character("delimiters")
        or options.character("delimiter")
        or CHARACTER_NAMES.get(options.one_of("comma", "tab") or "")
    )
    header_line = {"names": 1, "nonames": 0}.get(options.one_of("names", "nonames") or "")
    if "varnames" in options:
        header_line = (
            0
            if re.fullmatch("non(am?e?s?)?", options["varnames"].text)
            else words.integer(options["varnames"], 0)
        )
    cells = _cell_options(workspace, options)
    if call.syntax.name == "insheet":
        cells = cells._replace(
            case="preserve" if "case" in options else "lower",
            as_float=cells.as_float and "double" not in options,
        )
    lines, columns = (
        _range(options, "rowrange") if "rowrange" in options else None,
        _range(options, "colrange"),
    )
    source = _source(workspace, call.file(), ".csv")
    _check_clear(workspace, options)
    from knncli.data.io.delimited import TextOptions, read_delimited

    settings = TextOptions(
        cells, delimiter or None, header_line, lines, columns, options.text("encoding") or None
    )
    return _loaded(
        workspace, _renamed(read_delimited(source, settings, workspace.reader), call), source
    )


@command(
    "import EXCel",
    "[newvarlist using] filename",
    "using",
    f"CLEAR SHeet(name) CELLRAnge(A1:D9) FIRSTrow ALLstring {CASE} "
    "DECIMALSEParator(character) MISSing(words)",
)
def import_excel(workspace: Workspace, call: Call) -> Result:
    from knncli.data.io.excel import read_excel

    options, path = call.options, workspace.find(call.file(), ".xlsx")
    _check_clear(workspace, options)
    cells = _cell_options(workspace, options, case="preserve")._replace(as_float=False)
    data = read_excel(
        path,
        cells,
        workspace.console.hint,
        options.text("sheet"),
        options.text("cellrange"),
        "firstrow" in options,
    )
    return _loaded(workspace, _renamed(data, call), path)


@command("import parquet", "filename", "using", f"CLEAR {CASE} MISSing(words)")
def import_parquet(workspace: Workspace, call: Call) -> Result:
    from knncli.data.io.parquet import read_parquet

    path = workspace.find(call.file(), ".parquet")
    _check_clear(workspace, call.options)
    return _loaded(workspace, read_parquet(path, _cell_options(workspace, call.options)), path)


@command("Use", "[varlist using] filename", "if in using", "CLEAR")
def use(workspace: Workspace, call: Call) -> Result:
    path = workspace.find(call.file(), ".dta")
    _check_clear(workspace, call.options)
    workspace.data = data = _load(workspace, path)
    data = data.rows(selected(workspace, call).rows)
    if call.using and call.main:
        data = data.keeping(varlist(data, call.main))
    return Note(*[f"({data.label})"] * bool(data.label), **_loaded(workspace, data, path).values())


def _load(workspace: Workspace, path: Path) -> Dataset:
    return load(path, CellOptions(as_float=workspace.default_type == "float"), workspace.reader)


@command("sysuse", "name", options="CLEAR")
def sysuse(workspace: Workspace, call: Call) -> Result:
    known = {path.stem.lower(): path for path in sorted(files.bundled("sample_data").glob("*.csv"))}
    name = words.unquoted(call.words(1, 1)[0]).lower().removesuffix(".dta").removesuffix(".csv")
    if name == "dir":
        return Note(" ".join(known), names=list(known))
    if name not in known:
        raise KnnError(
            f"{name} is not bundled{suggestion(name, known, '; there are: ' + ', '.join(known))}",
            ReturnCode.FILE_NOT_FOUND,
            call.main,
        )
    _check_clear(workspace, call.options)
    return _loaded(workspace, _load(workspace, known[name]), known[name])


@command("APpend", "using filenames", "using", "GENerate(newvar) KEEP(varlist) FORCE")
def append(workspace: Workspace, call: Call) -> None:
    if call.main or not call.using:
        raise call.misused()
    data, options = workspace.data, call.options
    sizes = [len(data)]
    for name in words.words(call.using):
        more = _load(workspace, workspace.find(name, ".dta"))
        more = more.keeping(varlist(more, options["keep"])) if "keep" in options else more
        data = appended(data, more, "force" in options)
        sizes.append(len(more))
    if "generate" in options:
        marker = new_name(data, options.text("generate"), options["generate"])
        data = data.with_variables({marker: Variable.of(np.repeat(np.arange(len(sizes)), sizes))})
    workspace.data = data
