"""Stata commands outside knncli's scope, and which of them are safe to pass over."""

import re

from knncli.commands import all_commands
from knncli.errors import KnnError, Span, suggestion
from knncli.language import words
from knncli.workspace import Workspace

# These draw or print, and leave the data and the current fit alone.
LOOKING = """
    GRaph TWoway SCatter line HISTogram kdensity qnorm pnorm scoreplot loadingplot screeplot
    biplot coefplot marginsplot rvfplot binscatter lroc lsens roctab BRowse codebook inspect
    misstable ttest ranksum signrank kwallis ONEway sdtest swilk sktest spearman ktau hotelling
    mvtest centile ci tab1 tab2 TEst testparm lincom nlcom contrast linktest vif esttab estout
    outreg2 putexcel putdocx translate ssc net which lookfor notes timer window pause
""".split()  # noqa: SIM905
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
""".split()  # noqa: SIM905
_MAKES_DATA = re.compile(r",.*\b(?:g|ge|gen\w*|resid\w*|savefe|clear)\b")


def _among(word: str, names: list[str]) -> bool:
    return any(words.abbreviates(word, name) for name in names)


def refuse_or_skip(workspace: Workspace, text: Span) -> None:
    word, rest = words.first_word(text)
    name = word.text
    families = [command.syntax.name.split() for command in all_commands()]
    members = [
        parts[1].lower()
        for parts in families
        if len(parts) > 1 and words.abbreviates(name, parts[0])
    ]
    skippable = _among(name, LOOKING + ESTIMATORS) or (name == "estat" and bool(rest))
    if members:
        second = words.first_word(rest)[0]
        advice = suggestion(second.text, members, f"; {name} takes {', '.join(members)}")
        skippable &= "did you mean" not in advice
        if not (skippable and workspace.skip_unsupported):
            raise KnnError(
                f"{name} {second.text} is not a command of knncli{advice}".replace("  ", " "),
                199,
                second or word,
            )
    skippable &= not _MAKES_DATA.search(re.sub(r'"[^"]*"', "", rest.text))
    if skippable and workspace.skip_unsupported:
        workspace.r = {}
        discarded = _among(name, ESTIMATORS) and workspace.fit is not None
        workspace.fit = None if discarded else workspace.fit
        workspace.console.hint(
            f"skipped {name}, which knncli does not support"
            + "; the last fit is discarded" * discarded
        )
    elif skippable:
        raise KnnError(
            f"{name} is outside knncli's scope; --skip-unsupported passes over it", 199, word
        )
    elif _among(name, LOOKING + ESTIMATORS + NEVER_SKIPPED):
        raise KnnError(
            f"{name} is outside knncli's scope, and cannot be skipped as it could change the data",
            199,
            word,
        )
    else:
        advice = suggestion(
            name, {parts[0].lower() for parts in families}, "; knncli help lists the commands"
        )
        raise KnnError(f"command {name} is unrecognized{advice}", 199, word)
