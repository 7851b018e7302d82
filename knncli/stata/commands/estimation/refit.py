"""The ordinary command that fits the model that `auto` chose."""

from knncli.engine.transform import Imputing
from knncli.model.spec import Spec, measure_title
from knncli.stata.commands.estimation.policy_options import DECIDING_NAMES
from knncli.stata.language import words
from knncli.stata.language.syntax import Call

# These stay as the user wrote them.
KEPT_OPTIONS = ("s2d", "statistic", "pca", "mahalanobis", "validation", *DECIDING_NAMES)


def refit_command(spec: Spec, call: Call) -> str:
    terms = " ".join(str(term._replace(standardized=False)) for term in spec.terms)
    if spec.terms[0].standardized:  # `auto` standardises all the predictors or none
        terms = f"std({terms})"
    rest = call.main._replace(start=call.main.end, end=len(call.main.line))
    qualifiers, _ = words.partition(rest, ",")
    if spec.is_regression:
        main = [spec.command, spec.outcome, terms, qualifiers.text.strip()]
        options = []
    else:
        main = [spec.command, terms, qualifiers.text.strip()]
        options = [f"group({spec.outcome})"]
    options += [f"k({spec.k})", f"measure({measure_title(spec.measure)})", f"vote({spec.vote})"]
    if spec.space.ranked:
        options.append("ranks")
    if spec.learns_from_outcome:
        options.append(f"relevance({spec.space.relevance})")
    if spec.imputes:
        options.append(f"impute({spec.transforms[Imputing.name]})")
    if not spec.is_regression and "ties" not in call.options:
        options.append(f"ties({spec.policy.ties})")
    if spec.tuning and isinstance(spec.tuning.folds, str):  # rows that lack a fold were left out
        options.append(f"folds({spec.tuning.folds})")
    options += [call.options.written[name].text for name in KEPT_OPTIONS if name in call.options]
    return f"{' '.join(filter(None, main))}, {' '.join(options)}"
