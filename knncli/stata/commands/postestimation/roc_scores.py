"""roctab and roccomp: how well scores in the data tell two outcomes apart."""

from typing import TYPE_CHECKING

import numpy as np

from knncli import limits
from knncli.compute.arrays import Array
from knncli.data.dataset import factorize
from knncli.data.formats import exact
from knncli.data.matrix import Matrix
from knncli.errors import KnnError, ReturnCode
from knncli.learning.roc import AreaComparison, Ratings
from knncli.report.blocks import VariableName
from knncli.report.data.tabulate import TwoWay
from knncli.report.linear.roc import area_table, comparison_table, cutpoint_table
from knncli.report.result import Named, Note, Result, Several
from knncli.stata.commands import Stores, command
from knncli.stata.commands.linear.regress_logit import read_level
from knncli.stata.commands.postestimation.pictures import if_wanted
from knncli.stata.commands.postestimation.roc import PICTURE, require_both
from knncli.stata.language import varlist
from knncli.stata.language.expressions.matrices import matrix_value
from knncli.stata.language.expressions.qualifiers import selected, weighted
from knncli.stata.language.syntax import Call
from knncli.stata.runtime.workspace import Workspace
from knncli.stats.summary import group_rows

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class _Scores:
    """The ratings by each score, in the rows that have the outcome and all the scores.

    With a variable `by`, there is one score, and each group has its own ratings.
    """

    def __init__(self, workspace: Workspace, call: Call, names: list[str], by: str = "") -> None:
        self.outcome = names[0]
        self._workspace = workspace
        self._call = call
        self._by = by
        variables = workspace.data.variables
        for name in names:
            if variables[name].is_text:
                message = f"{name} is text; {call.syntax.name} needs numbers"
                raise KnnError(message, ReturnCode.TYPE_MISMATCH)
        scope, weights = weighted(selected(workspace, call), call)
        truth, *scores = columns = [variables[name].values[scope.rows] for name in names]
        known = np.logical_and.reduce([~np.isnan(column) for column in columns])
        if by:
            known &= ~variables[by].is_missing()[scope.rows]
        if not known.any():
            raise KnnError("no observations", ReturnCode.NO_OBSERVATIONS)
        if not np.isin(truth[known], (0, 1)).all():
            raise KnnError(f"true status variable {names[0]} must be 0 or 1")
        self.is_case = truth[known] == 1
        self.weights = weights[known]
        self.ratings: dict[str, Ratings] = {}
        if by:
            self._rate_groups(variables[by].values[scope.rows][known], scores[0][known])
        else:
            for name, score in zip(names[1:], scores, strict=True):
                self.ratings[name] = Ratings.of(self.is_case, score[known], self.weights)
        for ratings in self.ratings.values():
            require_both(ratings)

    def _rate_groups(self, groups: Array, score: Array) -> None:
        codes, levels = factorize(groups)
        limits.check(len(levels), limits.GROUPS, "groups")
        if len(levels) < 2:
            raise KnnError(f"{self._by} has only one value here", ReturnCode.CANNOT_COMPUTE)
        labels = self._workspace.data.shown(self._by, levels)
        if len(set(labels)) < len(labels):
            labels = [exact(level) for level in levels.tolist()]
        for label, rows in zip(labels, group_rows(codes), strict=True):
            self.ratings[label] = Ratings.of(self.is_case[rows], score[rows], self.weights[rows])

    def comparison(self) -> AreaComparison:
        ratings = list(self.ratings.values())
        if self._by:
            return AreaComparison.of_separate_samples(ratings)
        return AreaComparison.of(ratings, self.is_case, self.weights)

    @property
    def names(self) -> list[str]:
        return list(self.ratings) if self._by else list(map(VariableName, self.ratings))

    def _draw(self) -> "Figure":
        from knncli.report.pictures.roc_curves import roc_curves

        data = self._workspace.data
        titles = {} if self._by else data.titles(self.ratings)
        curves = {titles.get(name, name): own.roc() for name, own in self.ratings.items()}
        noun = "ROC curve" if len(curves) == 1 else "ROC curves"
        return roc_curves(curves, f"{noun} for {data.title(self.outcome)}")

    def with_picture(self, *parts: Result) -> Result:
        """As in Stata, `graph` hides the summary, which is the last part, if that is alone."""
        options = self._call.options
        picture = if_wanted(self._workspace, self._call, self._draw, by_default="graph" in options)
        if "graph" in options and "summary" not in options and len(parts) == 1:
            return Several(Note(**parts[0].values()), picture)
        return Several(*parts, picture)


@command(
    "roctab",
    "refvar classvar",
    "if in fweight",
    f"Detail TABle HANley Level(#) Graph SUMmary {PICTURE}",
    stores=Stores.R,
)
def roctab(workspace: Workspace, call: Call) -> Result:
    data = workspace.data
    options = call.options
    names = varlist.varlist(data, call.main) if call.main else []
    if len(names) != 2:
        raise call.misused()
    scores = _Scores(workspace, call, names)
    ratings = scores.ratings[names[1]]
    parts: list[Result] = []
    if "table" in options or "detail" in options:
        advice = "round the score, or leave out detail and table"
        limits.check(len(ratings.levels), limits.TABLE_ROWS, "values to tabulate", advice)
        labels = data.shown(names[1], ratings.levels, labeled=True)
        if "table" in options:
            outcomes = data.shown(names[0], np.array([0.0, 1.0]), labeled=True)
            counts = Matrix(np.array([ratings.controls, ratings.cases]), outcomes, labels)
            parts.append(Named("table", TwoWay(names, counts, ["frequency"], key=False, chi2=None)))
        if "detail" in options:
            parts.append(cutpoint_table(ratings, labels))
    area = area_table(ratings, read_level(options), hanley="hanley" in options)
    return scores.with_picture(*parts, area)


@command(
    "roccomp",
    "refvar classvars",
    "if in fweight",
    f"BY(varname) Level(#) TEST(matrix) Graph SUMmary {PICTURE}",
    stores=Stores.R,
)
def roccomp(workspace: Workspace, call: Call) -> Result:
    options = call.options
    names = varlist.varlist(workspace.data, call.main) if call.main else []
    by = varlist.variable_name(workspace.data, options["by"]) if "by" in options else ""
    is_complete = len(names) == 2 if by else len(names) > 2
    if not is_complete:
        raise KnnError(
            "name the outcome and two or more scores, or one score and the option by()",
            ReturnCode.SYNTAX,
            call.main,
        )
    scores = _Scores(workspace, call, names, by)
    count = len(scores.ratings)
    contrasts = np.diff(np.eye(count), axis=0)
    if "test" in options:
        contrasts = matrix_value(workspace, options["test"]).values
        if contrasts.shape[1] != count or not np.allclose(contrasts.sum(axis=1), 0):
            raise KnnError(
                f"test() needs a matrix of {count} columns, each of whose rows adds up to 0",
                ReturnCode.CONFORMABILITY,
                options["test"],
            )
    found = scores.comparison()
    level = read_level(options)
    table = comparison_table(
        scores.names, found, contrasts, level, named_matrix=options.text("test")
    )
    return scores.with_picture(table)
