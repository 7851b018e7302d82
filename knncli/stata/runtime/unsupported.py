"""What happens at a command that knncli lacks: the script stops, or goes on without its results."""

import re

from knncli.errors import KnnError, ReturnCode, Span, Unsupported, suggestion
from knncli.stata.language import words
from knncli.stata.runtime.stata_commands import Effect, StataCommand, stata_command
from knncli.stata.runtime.workspace import Workspace

# With one of these options, a command that otherwise only looks leaves something behind.
_CREATING = re.compile(r",.*\b(?:g|ge|gen\w*|resid\w*|savefe|clear|matcell|matrow|matcol|local)\b")
# A name that `cluster` gives, in name(), generate() or `generate name =`.
_NEW = re.compile(r"\b(?:n|na|name?|gen\w*)\(\s*(\w+)|\bgen\w*\s+(\w+)\s*=")
# With one of these, a command for tables writes a file, or replaces the data or the fit.
_TABLE_EFFECTS = re.compile(r",.*\b(?:export|replace|command)\b|^collect\b[^:]*:|^collect \w+ save")
_POSTING = re.compile(r",.*\bpost\b")
TABLE_MAKERS = ("table", "dtable", "etable", "collect")
OUR_NEAREST = {
    **dict.fromkeys(("esttab", "estout", "outreg", "outreg2"), "export results writes tables"),
    **dict.fromkeys(("graph", "scatter", "twoway"), "knnplot draws a model"),
    **dict.fromkeys(("table", "dtable"), "tabulate and tabstat make tables"),
    "etable": "estimates table shows fits side by side",
    "estimates stats": "estimates table with stats(ll aic bic) gives its figures",
    "frame": "preserve and restore set the data aside",
}


class Unrecognized(KnnError):  # noqa: N818
    """A name that is no command of Stata's either, though a user may have installed it there."""

    def __init__(self, message: str, span: Span | None = None) -> None:
        super().__init__(message, ReturnCode.UNKNOWN_COMMAND, span)


def refuse_or_skip(workspace: Workspace, text: Span) -> None:
    """Deal with a command that knncli does not have."""
    known = stata_command(text)
    if known is None:
        raise _mistake(workspace, text)
    error = Unsupported(f"knncli does not have Stata's {known.name.text}", known.name)
    reason = "which knncli does not support"
    if known.full_name in OUR_NEAREST:
        error.message += f", but {OUR_NEAREST[known.full_name]}"
        reason += f"; {OUR_NEAREST[known.full_name]}"
    if workspace.results.skipped_estimator and workspace.commands.find(text):
        reason = f"as {workspace.results.skipped_estimator} was skipped"
    skip_or_raise(workspace, text, error, reason)


def is_stata_subcommand(text: Span) -> bool:
    """Tell `matrix accum A = x`, which names a subcommand, from `matrix accum = 1`."""
    rest = words.first_word(text)[1]
    after_second = words.first_word(rest)[1]
    if not rest or after_second.text.startswith(("=", "[")):
        return False
    known = stata_command(text)
    return known is not None and known.is_subcommand


def skip_or_raise(workspace: Workspace, text: Span, error: Unsupported, reason: str) -> None:
    """Pass over a command if that is both safe and wanted, and otherwise raise the error."""
    known = stata_command(text)
    outline = words.masked(text)
    may_skip = workspace.skip_unsupported or workspace.forgiving
    was_typed = workspace.at_prompt and len(workspace.frames) == 1
    if was_typed and not may_skip:
        error.message += "; help scripts says how to hand the data to another program"
        raise error
    if known is None or not _is_safe_to_skip(workspace, text, known):
        error.message += "; it cannot be skipped, as later commands may depend on it"
        raise error
    name = known.name.text
    if not may_skip:
        way = "do with the option nostop" if workspace.at_prompt else "--skip-unsupported"
        error.message += f"; {way} passes over {name}"
        raise error
    effect = Effect.ESTIMATES if _POSTING.search(outline) else known.effect
    if known.effect == Effect.ESTIMATES and _is_replay(workspace, text):
        effect = Effect.RETURNS
    if effect in (Effect.RETURNS, Effect.ESTIMATES, Effect.ADDS):
        workspace.unknown_outcome = name
    _pass_over(workspace, name, effect, reason)


def _is_replay(workspace: Workspace, text: Span) -> bool:
    """One of knncli's own estimators, given only options, shows the fit again and keeps it."""
    found = workspace.commands.find(text)
    if found is None:
        return False
    command, rest = found
    return command.syntax.allows("replay") and rest.text.startswith(",")


def _is_safe_to_skip(workspace: Workspace, text: Span, known: StataCommand) -> bool:
    if known.effect == Effect.ADDS:
        # Without a new variable g, a later `g` would be read as short for `group`.
        new_names = tuple(by_option or by_sign for by_option, by_sign in _NEW.findall(text.text))
        is_mistakable = any(name.startswith(new_names) for name in workspace.data.variables)
        return workspace.skip_unsupported and not is_mistakable
    if words.abbreviates(known.name.text, "ROTate"):
        return True  # Its option `clear` clears only the rotation.
    if known.name.text in TABLE_MAKERS and _TABLE_EFFECTS.search(words.masked(text)):
        return False
    return known.effect != Effect.CHANGES and not _CREATING.search(words.masked(text))


def refuse_if_never_made(workspace: Workspace, error: KnnError) -> None:
    """Fail at a variable that is not found, if a skipped command may have made it in Stata."""
    is_about_variable = error.code == ReturnCode.NOT_FOUND and error.message.startswith("variable")
    if workspace.skipped_maker and is_about_variable:
        message = f"{error.message}; it may come from {workspace.skipped_maker}, which was skipped"
        refusal = Unsupported(message, error.span, code=error.code)
        refusal.location = error.location
        raise refusal from error


def allow_for_addition(workspace: Workspace, error: Unrecognized) -> None:
    """Go on after an unknown name, which in the author's Stata may have fitted a model."""
    assert error.span
    _pass_over(workspace, error.span.text, Effect.ESTIMATES, "which is not a command of knncli")


def _pass_over(workspace: Workspace, name: str, effect: Effect, reason: str) -> None:
    """Discard what the command would have replaced, so that nothing stale is read as its own."""
    note = f"skipped {name}, {reason}"
    workspace.start_output(name)
    if effect != Effect.NONE:
        workspace.results.skip_returning(name)
    if effect == Effect.ADDS:
        note += "; its variables are not made, nor its random draws"
        workspace.skipped_maker = name
    if effect == Effect.ESTIMATES:
        if workspace.estimates is not None:
            note += "; the last fit is discarded"
        workspace.results.skip_estimating(name)
    with workspace.console.quietly(quiet=False):
        workspace.console.hint(note)


def _mistake(workspace: Workspace, text: Span) -> KnnError:
    word, rest = words.first_word(text)
    name = word.text
    members = workspace.commands.members(name)
    if members:
        second = words.first_word(rest)[0]
        advice = suggestion(second.text, members, f"; {name} takes {', '.join(members)}")
        return KnnError(
            f"{text.cut(end=second.end).text} is not a command of knncli{advice}",
            ReturnCode.UNKNOWN_COMMAND,
            second or word,
        )
    known = [*workspace.commands.first_words(), *workspace.programs]
    advice = suggestion(name, known, "; the command help lists the topics")
    return Unrecognized(f"command {name} is unrecognized{advice}", word)
