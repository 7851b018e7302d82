"""export results: the last command's tables, as a file for a paper or a spreadsheet."""

from importlib import import_module

from knncli.errors import KnnError, ReturnCode, counted
from knncli.files import paths
from knncli.report.blocks import Iterations
from knncli.report.documents.table_parts import exhibits
from knncli.report.documents.variable_labels import with_labels
from knncli.report.result import Aside, Result, Several
from knncli.stata.commands import command
from knncli.stata.language.syntax import Call
from knncli.stata.runtime.workspace import Workspace

# Each of these modules in report/documents has a `write`, and is loaded only when it is needed.
WRITERS = {
    ".tex": "tex_tables",
    ".md": "markdown_tables",
    ".xlsx": "workbook_tables",
    ".csv": "csv_tables",
}


@command("export results", "using filename", "using", "REPLACE NOLabel")
def export_results(workspace: Workspace, call: Call) -> Result:
    path = workspace.target(call.file())
    writer = WRITERS.get(path.suffix.lower())
    if writer is None:
        raise KnnError(
            "the file name must end in .tex, .md, .xlsx or .csv; "
            "for a web page, put log using report.html before the command",
            span=call.file(),
        )
    source = workspace.last_command
    shown = Several(*workspace.last_output).blocks()
    blocks = (block for block in shown if not isinstance(block, Iterations))
    if "nolabel" not in call.options:
        blocks = (with_labels(block, workspace.data) for block in blocks)
    tables = exhibits(blocks)
    if not tables:
        cause = f"the last command, {source}, made no table" if source else "no command has run"
        raise KnnError(
            f"{cause}; put export results right after a command that prints one",
            ReturnCode.NO_ESTIMATES,
        )
    with paths.writing(path, replace="replace" in call.options) as draft:
        import_module(f"knncli.report.documents.{writer}").write(tables, draft)
    return Aside(
        f"file {path.name} saved, with {counted(len(tables), 'table')} from {source}",
        file=str(path),
        tables=len(tables),
    )
