"""estimates table, estat ic and ereturn display."""

import math

import numpy as np

from knncli.data.formats import Format, parse_format
from knncli.data.matrix import Matrix
from knncli.errors import KnnError, ReturnCode, Span
from knncli.model.estimates import Estimates
from knncli.model.linear.regression import Regression
from knncli.model.linear.side_by_side import RowKey, SideBySide, criteria
from knncli.report.blocks import Heading
from knncli.report.linear.coefficients import Display, RegressionReport, posted_coefficients
from knncli.report.linear.estimates_table import EstimatesTable, TableStyle, information_criteria
from knncli.report.result import Ready, Result, Several
from knncli.stata.commands import Stores, command
from knncli.stata.commands.linear.regress_logit import read_level
from knncli.stata.commands.postestimation.estimates import stored_estimates
from knncli.stata.language import stata_names, words
from knncli.stata.language.expressions.coefficients import plain_name
from knncli.stata.language.syntax import Call, Options
from knncli.stata.runtime.workspace import Workspace

USUAL_FORMATS = {"b": "%10.0g", "se": "%10.0g", "t": "%7.2f", "p": "%7.4f"}
USUAL_STARS = (0.05, 0.01, 0.001)
NARROWEST = 8
WIDEST = 80


@command(
    "ESTimates TABle",
    "[names]",
    options="B[(%fmt)] SE[(%fmt)] T[(%fmt)] P[(%fmt)] STATs(names) STFmt(%fmt) STAR[(# # #)] "
    "Keep(names) Drop(names) EQuations(1) EFORM VARLabel VARwidth(#) MODELwidth(#) "
    "TItle(text)",
    stores=Stores.R,
)
def table(workspace: Workspace, call: Call) -> Result:
    options = call.options
    fits = _named(workspace, call.main)
    if "equations" in options and options.text("equations") != "1":
        raise stata_names.lacking("equations(), other than equations(1)", options["equations"])
    statistics = options.text("stats").split()
    found = SideBySide.of(fits, statistics, by_first_equations="equations" in options)
    _check_statistics(found, fits, options.get("stats"))
    if not found.rows and not found.statistics:
        raise KnnError(
            "these fits have no coefficients; to set their scores side by side, use estimates "
            "compare",
            ReturnCode.WRONG_ESTIMATES,
        )
    keys = list(found.rows)
    if "keep" in options:
        keys = _matching(found, options["keep"])
    if "drop" in options:
        dropped = _matching(found, options["drop"])
        keys = [key for key in keys if key not in dropped]
    shown = found._replace(rows={key: found.rows[key] for key in keys})
    title = Ready(Heading(options.text("title"))) if "title" in options else Result()
    labeled_by = workspace.data if "varlabel" in options else None
    return Several(title, EstimatesTable(shown, _style(options), labeled_by))


def _named(workspace: Workspace, span: Span) -> dict[str, Estimates]:
    if not span:
        return {"active": workspace.current_estimates()}
    fits = stored_estimates(workspace, span)
    if not fits:
        raise KnnError("no estimates are stored; use estimates store", ReturnCode.NOT_FOUND, span)
    return fits


def _check_statistics(found: SideBySide, fits: dict[str, Estimates], span: Span | None) -> None:
    """A blank must mean that the fit has no such statistic, and not that knncli lacks it."""
    known = {"aic", "bic", "rank"}
    for fit in fits.values():
        known |= {*fit.e(), *fit.stored_if_applicable.split()}
    for name in found.statistics:
        if name not in known:
            raise KnnError(
                f"none of these fits has e({name}); ereturn list shows what the last one has",
                ReturnCode.NOT_FOUND,
                span,
            )


def _matching(found: SideBySide, span: Span) -> list[RowKey]:
    """A variable's name stands for all its levels, and `name:` for a whole equation."""
    keys = []
    for word in words.words(span):
        equation, _, pattern = word.text.rpartition(":")
        matches = []
        for key, line in found.rows.items():
            spellings = [key.name, next(own for own in line if own).variable]
            is_named = not pattern or any(
                words.matches_wildcards(plain_name(own), plain_name(pattern)) for own in spellings
            )
            if is_named and equation in ("", key.equation):
                matches.append(key)
        if not matches:
            raise KnnError(f"coefficient {word.text} is in no model", ReturnCode.NOT_FOUND, word)
        keys += matches
    equations = list(dict.fromkeys(key.equation for key in keys))
    return sorted(dict.fromkeys(keys), key=lambda key: equations.index(key.equation))


def _format(options: Options, name: str, usual: str) -> Format:
    return parse_format(options.text(name) or usual, "number", options.get(name))


def _style(options: Options) -> TableStyle:
    of_estimates = options.text("b") or USUAL_FORMATS["b"]
    usual = USUAL_FORMATS | {"b": of_estimates, "se": of_estimates}
    forms = {
        part: _format(options, part, usual[part])
        for part in USUAL_FORMATS
        if part == "b" or part in options
    }
    stars: list[float] = []
    if "star" in options:
        if len(forms) > 1:
            raise KnnError("star cannot go with se, t or p", span=options.written["star"])
        stars = words.numlist(options["star"]) if options["star"] else list(USUAL_STARS)
        if len(stars) != len(USUAL_STARS) or not all(0 < level < 1 for level in stars):
            raise KnnError(
                "star() takes three p-values, as in star(.1 .05 .01)", span=options["star"]
            )
    return TableStyle(
        forms,
        _format(options, "stfmt", of_estimates),
        sorted(stars, reverse=True),
        exponentiated="eform" in options,
        stub_width=options.integer("varwidth", 12, NARROWEST, WIDEST),
        model_width=options.integer("modelwidth", NARROWEST, NARROWEST, WIDEST),
    )


@command("estat IC", options="N(#)", stores=Stores.R)
@command("estat IC after regress", options="N(#)", stores=Stores.R)
@command("estat IC after logit", options="N(#)", stores=Stores.R)
@command("estat IC after mlogit", options="N(#)", stores=Stores.R)
@command("estat IC after posted", options="N(#)", stores=Stores.R)
def estat_ic(workspace: Workspace, call: Call) -> Result:
    fit = workspace.current_estimates()
    stored = fit.e()
    if not {"ll", "rank", "N"} <= stored.keys():
        raise KnnError(
            f"{fit.command} left no likelihood; estimates compare scores any fit's predictions",
            ReturnCode.WRONG_ESTIMATES,
        )
    size = call.options.integer("n", stored["N"], lowest=1)
    figures = [size, stored.get("ll_0", math.nan), stored["ll"], stored["rank"]]
    name = next((name for name, own in workspace.stored_estimates.items() if own is fit), ".")
    row = np.array([[*figures, *criteria(stored, size).values()]])
    matrix = Matrix(row, [name], ["N", "ll0", "ll", "df", "AIC", "BIC"])
    return information_criteria(name, matrix, is_own_n="n" in call.options)


@command("ERETurn DIsplay", "", "follows", "Level(#)")
def ereturn_display(workspace: Workspace, call: Call) -> Result:
    fit = workspace.current_estimates()
    level = read_level(call.options)
    if isinstance(fit, Regression):
        return RegressionReport(fit, Display(level, header=False))
    if "b" not in fit.e():
        raise KnnError("the last estimates have no e(b) to show", ReturnCode.NO_ESTIMATES)
    return Ready(posted_coefficients(fit.e(), level))
