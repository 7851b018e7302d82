"""Writing data: export, outsheet and save."""

import csv
from dataclasses import replace
from pathlib import Path
from typing import Any

from knncli.data.dataset import Dataset
from knncli.data.io import files
from knncli.errors import KnnError, ReturnCode
from knncli.report.result import Note, Result
from knncli.stata.commands import command
from knncli.stata.language import words
from knncli.stata.language.qualifiers import selected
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
    "DELIMiter(character) NOVARnames NOLabel QUOTE REPLACE",
)
def export_delimited(workspace: Workspace, call: Call) -> Result | None:
    path = workspace.target(call.file(), ".csv")
    delimiter = "\t" if ".tsv" in path.suffixes else ","
    return _write_text(workspace, call, path, delimiter, header="novarnames" not in call.options)


@command(
    "outsheet",
    "[varlist] using filename",
    QUALIFIERS,
    "Comma DELIMiter(character) NONames NOLabel NOQuote REPLACE",
)
def outsheet(workspace: Workspace, call: Call) -> Result | None:
    path = workspace.target(call.file(), ".out")
    delimiter = "," if "comma" in call.options else "\t"
    return _write_text(workspace, call, path, delimiter, header="nonames" not in call.options)


def _write_text(
    workspace: Workspace, call: Call, path: Path, usual_delimiter: str, *, header: bool
) -> Result | None:
    from knncli.data.io.frames import to_frame

    options = call.options
    data = _chosen(workspace, call)
    frame = to_frame(data, labeled="nolabel" not in options, as_text=True)
    settings: dict[str, Any] = {
        "sep": options.character("delimiter") or usual_delimiter,
        "header": header,
        "quoting": csv.QUOTE_NONNUMERIC if "quote" in options else csv.QUOTE_MINIMAL,
        "index": False,
        "lineterminator": "\n",
    }
    if words.unquoted(call.file()) == "-":
        frame.to_csv(workspace.console.data_out, **settings)
        workspace.console.data_out.flush()
        return None
    with files.writing(path, replace="replace" in options) as draft:
        frame.to_csv(draft, encoding="utf-8", errors="replace", **settings)
    return _saved(path, data)


@command(
    "export EXCel",
    ARGUMENTS,
    QUALIFIERS,
    "SHeet(name) FIRSTrow(VARiables|VARLabels|NONE) NOLabel REPLACE",
)
def export_excel(workspace: Workspace, call: Call) -> Result:
    from knncli.data.io.excel_writer import write_excel

    options = call.options
    path = workspace.target(call.file(), ".xlsx")
    data = _chosen(workspace, call)
    if path.suffix.lower() != ".xlsx":
        raise KnnError(
            "export excel writes .xlsx files only; change the extension",
            ReturnCode.SYNTAX,
            call.file(),
        )
    if "sheet" in options and words.partition(options["sheet"], ",")[1] is not None:
        raise KnnError(
            "export excel writes whole workbooks, and cannot change one sheet of one; "
            "use a new file",
            ReturnCode.SYNTAX,
            options["sheet"],
        )
    with files.writing(path, replace="replace" in options) as draft:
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
    return list(data.variables)


@command("export parquet", ARGUMENTS, QUALIFIERS, "NOLabel REPLACE")
def export_parquet(workspace: Workspace, call: Call) -> Result:
    from knncli.data.io.parquet import write_parquet

    path = workspace.target(call.file(), ".parquet")
    data = _chosen(workspace, call)
    with files.writing(path, replace="replace" in call.options) as draft:
        write_parquet(data, draft, labeled="nolabel" not in call.options)
    return _saved(path, data)


@command("SAve", "filename", options="REPLACE")
def save(workspace: Workspace, call: Call) -> Result:
    from knncli.data.io.dta_writer import write_dta
    from knncli.data.io.load import TEMPORARY_SUFFIX

    path = workspace.target(call.file(), ".dta")
    data = _chosen(workspace, call)
    if path.suffix.lower() not in (".dta", TEMPORARY_SUFFIX):
        raise KnnError(
            "save writes Stata's .dta format; for other formats, use export",
            ReturnCode.SYNTAX,
            call.file(),
        )
    with files.writing(path, replace="replace" in call.options) as draft:
        write_dta(data, draft)
    workspace.data = replace(workspace.data, changed=False, source=path.name)
    return _saved(path, data)
