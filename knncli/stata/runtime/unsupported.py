"""Stata commands outside knncli's scope, and which of them are safe to pass over."""

import re

from knncli.errors import KnnError, ReturnCode, Span, suggestion
from knncli.stata.language import words
from knncli.stata.runtime.workspace import Workspace

# These draw or print, and leave the data and the current fit alone.
LOOKING = """
    GRaph TWoway SCatter line HISTogram kdensity qnorm pnorm scoreplot loadingplot screeplot
    biplot coefplot marginsplot rvfplot binscatter lroc lsens roctab BRowse codebook inspect
    misstable ttest ranksum signrank kwallis ONEway sdtest swilk sktest spearman ktau hotelling
    mvtest centile ci tab1 tab2 TEst testparm lincom nlcom contrast linktest vif esttab estout
    outreg2 putexcel putdocx translate ssc net which lookfor notes timer window pause
    ds isid matlist labelbook estpost
""".split()  # noqa: SIM905
LOOKING_PAIRS = [
    (first, second)
    for first, seconds in {
        "PRogram": "drop dir",
        "duplicates": "Report List Examples",
        "LAbel": "dir",
        "MAcro": "List DIr",
        "ESTimates": "TABle STATs REPlay Describe",
        "estat": "ic vce vif gof hettest ovtest anova manova canontest loadings structure "
        "correlations covariance grmeans grdistances classfunctions classification kmo",
    }.items()
    for second in seconds.split()
]
# These replace the current fit.
ESTIMATORS = """
    REGress areg reghdfe ivregress logit logistic PROBit mlogit mprobit ologit oprobit clogit
    poisson nbreg tobit glm qreg xtreg xtlogit mixed ANova MANOva mvreg candisc canon pca FACtor
    rotate lasso elasticnet mean proportion total ratio margins
""".split()  # noqa: SIM905
# These could change the data or what runs next, so a script cannot go on without them.
NEVER_SKIPPED = """
    merge joinby cross collapse contract reshape expand fillin stack xpose duplicates split
    cluster tsset xtset svyset stset mi ipolate xtile pctile drawnorm bsample separate webuse
    infile infix odbc PRogram mata python frame shell winexec copy ed edit table bootstrap
    simulate statsby postfile
    clonevar svmat mkmat eststo unab tokenize gettoken numlist syntax include
""".split()  # noqa: SIM905
_MAKES_DATA = re.compile(r",.*\b(?:g|ge|gen\w*|resid\w*|savefe|clear)\b")


def _among(word: str, names: list[str]) -> bool:
    return any(words.abbreviates(word, name) for name in names)


def refuse_or_skip(workspace: Workspace, text: Span) -> None:
    word, rest = words.first_word(text)
    name = word.text
    second = words.first_word(rest)[0]
    members = workspace.commands.members(name)
    harmless = _among(name, LOOKING + ESTIMATORS) or any(
        words.abbreviates(name, first) and words.abbreviates(second.text, other)
        for first, other in LOOKING_PAIRS
    )
    if members and not harmless:
        advice = suggestion(second.text, members, f"; {name} takes {', '.join(members)}")
        raise KnnError(
            f"{text.cut(end=second.end).text} is not a command of knncli{advice}",
            ReturnCode.UNKNOWN_COMMAND,
            second or word,
        )
    if not harmless and not _among(name, NEVER_SKIPPED):
        advice = suggestion(
            name, workspace.commands.first_words(), "; knncli help lists the commands"
        )
        raise KnnError(f"command {name} is unrecognized{advice}", ReturnCode.UNKNOWN_COMMAND, word)
    if not harmless or _MAKES_DATA.search(re.sub(r'"[^"]*"', "", rest.text)):
        raise KnnError(
            f"{name} is outside knncli's scope, and cannot be skipped as later commands may "
            "depend on it",
            ReturnCode.UNKNOWN_COMMAND,
            word,
        )
    if not workspace.skip_unsupported:
        raise KnnError(
            f"{name} is outside knncli's scope; --skip-unsupported passes over it",
            ReturnCode.UNKNOWN_COMMAND,
            word,
        )
    _skip(workspace, name)


def _skip(workspace: Workspace, name: str) -> None:
    """Discard what the command would have replaced, so that nothing stale is read as its own."""
    workspace.r = {}
    note = f"skipped {name}, which knncli does not support"
    if _among(name, ESTIMATORS):
        if workspace.model is not None:
            note += "; the last fit is discarded"
        workspace.model = None
        workspace.no_model = f"the last model was {name}, which was skipped"
    workspace.console.hint(note)
