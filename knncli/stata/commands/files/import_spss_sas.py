"""Loading the files of SPSS and SAS: import spss, import sas, import sasxport5 and sasxport8."""

from pathlib import Path

from knncli.report.result import Result
from knncli.stata.commands import Stores, command
from knncli.stata.commands.files.import_files import CASE, cell_options, check_clear, loaded
from knncli.stata.language.expressions.qualifiers import selected
from knncli.stata.language.syntax import Call
from knncli.stata.language.varlist import varlist
from knncli.stata.runtime.workspace import Workspace

ARGUMENTS = "[varlist using] filename"
QUALIFIERS = "if in using"
OPTIONS = f"CLEAR {CASE} ENCoding(encoding) MISSing(words)"


@command("import spss", ARGUMENTS, QUALIFIERS, f"{OPTIONS} ZSAV", stores=Stores.R)
def import_spss(workspace: Workspace, call: Call) -> Result:
    path = workspace.find(call.file(), ".zsav" if "zsav" in call.options else ".sav")
    return _import(workspace, call, path, ".por" if path.suffix.lower() == ".por" else ".sav")


@command("import sas", ARGUMENTS, QUALIFIERS, f"{OPTIONS} BCAT(filename)", stores=Stores.R)
def import_sas(workspace: Workspace, call: Call) -> Result:
    path = workspace.find(call.file(), ".sas7bdat")
    catalog = workspace.find(call.options["bcat"], ".sas7bcat") if "bcat" in call.options else None
    extension = ".xpt" if path.suffix.lower() in (".xpt", ".v8xpt") else ".sas7bdat"
    return _import(workspace, call, path, extension, catalog=catalog)


@command("import sasxport5", ARGUMENTS, QUALIFIERS, OPTIONS)
def import_sasxport5(workspace: Workspace, call: Call) -> Result:
    return _import(workspace, call, workspace.find(call.file(), ".xpt"), ".xpt", case="lower")


@command("import sasxport8", ARGUMENTS, QUALIFIERS, OPTIONS)
def import_sasxport8(workspace: Workspace, call: Call) -> Result:
    return _import(workspace, call, workspace.find(call.file(), ".v8xpt"), ".xpt")


def _import(
    workspace: Workspace,
    call: Call,
    path: Path,
    extension: str,
    *,
    case: str = "preserve",
    catalog: Path | None = None,
) -> Result:
    from knncli.files.spss_sas import read_spss_or_sas

    options = call.options
    check_clear(workspace, options)
    data = read_spss_or_sas(
        path,
        extension,
        cell_options(workspace, options, case)._replace(as_float=False),
        workspace.reader.hint,
        encoding=options.text("encoding") or None,
        catalog=catalog,
    )
    workspace.data = data  # where `if` looks for its variables
    data = data.rows(selected(workspace, call).rows)
    if call.using and call.main:
        data = data.keeping(varlist(data, call.main))
    return loaded(workspace, data, path)
