"""Writing data: export, outsheet and save."""

from dataclasses import replace
from pathlib import Path

from knncli.data.dataset import Dataset
from knncli.data.headers import for_export
from knncli.errors import KnnError, ReturnCode, Unsupported, counted
from knncli.files import paths, streams
from knncli.files.load import PARQUET, TEMPORARY_SUFFIX, require_text_name
from knncli.report.result import Note, Result
from knncli.stata.commands import command
from knncli.stata.language import words
from knncli.stata.language.expressions.qualifiers import selected
from knncli.stata.language.syntax import Call
from knncli.stata.language.varlist import varlist
from knncli.stata.runtime.workspace import Workspace

ARGUMENTS = "[varlist using] filename"
QUALIFIERS = "if in using"


def _chosen(workspace: Workspace, call: Call) -> Dataset:
    """The variables and rows to write."""
    data = workspace.data
    if not data.variables:
        raise KnnError("no variables defined, so there is nothing to write", ReturnCode.NOT_FOUND)
    names = varlist(data, call.main) if call.using and call.main else list(data.variables)
    return data.keeping(names).rows(selected(workspace, call).rows)


def _saved(path: Path, data: Dataset) -> Result:
    return Note(f"file {path.name} saved", file=str(path), N=len(data), k=len(data.variables))


@command(
    "export DELIMited",
    ARGUMENTS,
    QUALIFIERS,
    "DELIMiter(character) NOVARnames NOLabel QUOTE NOGuard REPLACE",
)
def export_delimited(workspace: Workspace, call: Call) -> Result | None:
    path = workspace.target(call.file(), ".csv")
    delimiter = "\t" if ".tsv" in path.suffixes else ","
    header = "novarnames" not in call.options
    return _write_text(
        workspace, call, path, delimiter, header=header, quote="quote" in call.options
    )


@command(
    "outsheet",
    "[varlist] using filename",
    QUALIFIERS,
    "Comma DELIMiter(character) NONames NOLabel NOQuote NOGuard REPLACE",
)
def outsheet(workspace: Workspace, call: Call) -> Result | None:
    path = workspace.target(call.file(), ".out")
    delimiter = "," if call.options.one_of("comma", "delimiter") == "comma" else "\t"
    header = "nonames" not in call.options
    quote = "noquote" not in call.options
    return _write_text(workspace, call, path, delimiter, header=header, quote=quote)


def _write_text(
    workspace: Workspace, call: Call, path: Path, usual_delimiter: str, *, header: bool, quote: bool
) -> Result | None:
    from knncli.files.csv.csv_writer import TextStyle, write_delimited

    options = call.options
    console = workspace.console
    require_text_name(path)
    data = _chosen(workspace, call)
    style = TextStyle(
        delimiter=options.character("delimiter") or usual_delimiter,
        header=header,
        labeled="nolabel" not in options,
        quote_all_text=quote,
        guard_formulas="noguard" not in options,
    )
    result = None
    if words.unquoted(call.file()) == "-" or streams.descriptor(path) == streams.STANDARD_OUTPUT:
        guarded = write_delimited(data, console.data_out, style)
        console.data_out.flush()
    else:
        with paths.writing(path, replace="replace" in options) as draft:
            guarded = write_delimited(data, draft, style)
        result = _saved(path, data)
    if guarded:
        console.hint(
            f"put an apostrophe before {counted(guarded, 'cell')} that a spreadsheet would run "
            "as a formula; import delimited takes it off, and noguard leaves it out"
        )
    return result


@command(
    "export EXCel",
    ARGUMENTS,
    QUALIFIERS,
    "SHeet(name) FIRSTrow(VARiables|VARLabels|NONE) NOLabel REPLACE",
)
def export_excel(workspace: Workspace, call: Call) -> Result:
    from knncli.files.excel.excel_writer import write_excel

    options = call.options
    path = workspace.target(call.file(), ".xlsx")
    data = _chosen(workspace, call)
    if path.suffix.lower() != ".xlsx":
        raise Unsupported(
            "export excel writes .xlsx files only; change the extension",
            call.file(),
            code=ReturnCode.SYNTAX,
        )
    if "sheet" in options and words.partition(options["sheet"], ",")[1] is not None:
        raise Unsupported(
            "export excel writes whole workbooks, and cannot change one sheet of one; "
            "use a new file",
            options["sheet"],
            code=ReturnCode.SYNTAX,
        )
    with paths.writing(path, replace="replace" in options) as draft:
        write_excel(
            data,
            draft,
            headers=_first_row(data, options.text("firstrow", "variables")),
            sheet=options.text("sheet", "Sheet1"),
            labeled="nolabel" not in options,
        )
    return _saved(path, data)


def _first_row(data: Dataset, choice: str) -> list[str]:
    if choice == "none":
        return []
    if choice == "varlabels":
        return [variable.label or name for name, variable in data.variables.items()]
    return for_export([data.heading(name) for name in data.variables])


@command("export parquet", ARGUMENTS, QUALIFIERS, "NOLabel REPLACE")
def export_parquet(workspace: Workspace, call: Call) -> Result:
    from knncli.files.parquet import write_parquet

    path = workspace.target(call.file(), ".parquet")
    if path.suffix.lower() not in (*PARQUET, TEMPORARY_SUFFIX) and not streams.is_stream(path):
        raise KnnError(
            "export parquet writes .parquet files; change the extension",
            ReturnCode.SYNTAX,
            call.file(),
        )
    data = _chosen(workspace, call)
    with paths.writing(path, replace="replace" in call.options) as draft:
        write_parquet(data, draft, labeled="nolabel" not in call.options)
    return _saved(path, data)


@command("SAve", "filename", options="REPLACE")
def save(workspace: Workspace, call: Call) -> Result:
    from knncli.files.dta.dta_writer import LONGEST_LABEL, cut_labels, write_dta

    if not call.main:
        raise Unsupported(
            "save needs a file name here, as in: save mydata, replace", code=ReturnCode.SYNTAX
        )
    path = workspace.target(call.file(), ".dta")
    data = _chosen(workspace, call)
    if path.suffix.lower() not in (".dta", TEMPORARY_SUFFIX):
        raise Unsupported(
            "save writes Stata's .dta format; for other formats, use export",
            call.file(),
            code=ReturnCode.SYNTAX,
        )
    with paths.writing(path, replace="replace" in call.options) as draft:
        write_dta(data, draft)
    for owner in cut_labels(data):
        workspace.console.hint(
            f"the label of {owner} is cut to {LONGEST_LABEL} characters in {path.name}"
        )
    workspace.data = replace(workspace.data, changed=False, source=path.name)
    return _saved(path, data)
