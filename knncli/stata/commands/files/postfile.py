"""Collecting results in a file, a row at a time: postfile, post and postclose."""

from knncli.data.dataset import Dataset
from knncli.errors import KnnError, ReturnCode, Span, Unsupported
from knncli.files import paths
from knncli.files.load import TEMPORARY_SUFFIX
from knncli.files.postfile import Posting
from knncli.report.result import Note, Result
from knncli.stata.commands import command
from knncli.stata.commands.edit.input_rows import declared_types
from knncli.stata.language import words
from knncli.stata.language.expressions.evaluate import scalar
from knncli.stata.language.syntax import Call
from knncli.stata.runtime.workspace import Workspace


@command("postfile", "handle newvarlist using filename", "using", "REPLACE EVery(#)~")
def open_posting(workspace: Workspace, call: Call) -> Result | None:
    handle, variables = words.first_word(call.main)
    if not variables or not call.using:
        raise call.misused()
    if handle.text in workspace.postings:
        raise KnnError(f"postfile {handle.text} already exists", ReturnCode.ALREADY_DEFINED, handle)
    path = workspace.target(call.using, ".dta")
    if path.suffix.lower() not in (".dta", TEMPORARY_SUFFIX):
        raise Unsupported("postfile writes a .dta file", call.using, code=ReturnCode.SYNTAX)
    declared = declared_types(Dataset(), variables)
    types = {name: kind or "float" for name, kind in declared.items()}
    posting = Posting(path, types, [], replaces_a_file=path.is_file())
    is_new = not path.exists()
    # Either way, a bad folder is found before the work is done.
    if posting.replaces_a_file:
        paths.check_writable(path, replace="replace" in call.options)
    else:
        posting.write(replace="replace" in call.options)
    workspace.postings[handle.text] = posting
    if is_new and "replace" in call.options:
        return Note(f"(note: file {path.name} not found)")
    return None


def _posting(workspace: Workspace, handle: Span) -> Posting:
    if handle.text not in workspace.postings:
        raise KnnError(f"post {handle.text} not found", ReturnCode.NOT_FOUND, handle)
    return workspace.postings[handle.text]


@command("post", "handle (exp) (exp) ...", "raw")
def post(workspace: Workspace, call: Call) -> None:
    handle, expressions = words.first_word(call.main)
    posting = _posting(workspace, handle)
    try:
        posting.rows.append(_row(workspace, posting, expressions))
    except KnnError:
        # Stata closes the file with the rows so far, but these must not displace a whole file.
        if posting.replaces_a_file:
            del workspace.postings[handle.text]
        else:
            _close(workspace, handle)
        raise


def _row(workspace: Workspace, posting: Posting, text: Span) -> list[float | str]:
    expressions = list(words.find_all(text, r"\(\0*\)|\S+"))
    if not all(expression.text.startswith("(") for expression in expressions):
        raise KnnError("post: put each expression in parentheses", ReturnCode.SYNTAX, text)
    wanted = len(posting.types)
    if len(expressions) != wanted:
        found = f"only {len(expressions)}" if len(expressions) < wanted else len(expressions)
        raise KnnError(f"post:  {wanted} expressions expected and {found} found", span=text)
    row = []
    for expression, (name, storage) in zip(expressions, posting.types.items(), strict=True):
        value = scalar(workspace, expression)
        if isinstance(value, str) != storage.startswith("str"):
            raise KnnError(
                f"type mismatch: variable {name} is {storage}", ReturnCode.TYPE_MISMATCH, expression
            )
        row.append(value)
    return row


@command("postclose", "handle")
def close_posting(workspace: Workspace, call: Call) -> None:
    _close(workspace, call.words(1, 1)[0])


def _close(workspace: Workspace, handle: Span) -> None:
    _posting(workspace, handle).write(replace=True)
    del workspace.postings[handle.text]


@command("postutil clear")
def forget_postings(workspace: Workspace, call: Call) -> None:
    workspace.postings = {}
