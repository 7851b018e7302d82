"""priors() and ties(), which a fit takes and later commands may change."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from knncli.errors import KnnError, Span, suggestion
from knncli.model.fit import Fit
from knncli.model.geometry import SpecError
from knncli.model.spec import Policy, Spec
from knncli.stata.language import words
from knncli.stata.language.expressions.matrices import matrix_value
from knncli.stata.language.syntax import Options
from knncli.stata.runtime.workspace import Workspace

DECIDING = (
    "PRIors(priors) TIEs(Missing|Random|First|Nearest) COSTs(matrix) CUToff(#) POSitive(group) "
    "THReshold(#)"
)
DECIDING_NAMES = ("priors", "ties", "costs", "cutoff", "positive", "threshold")


@contextmanager
def underlining(parts: Mapping[str, Span]) -> Iterator[None]:
    """Point an error in a part of the specification at the text that gave that part."""
    try:
        yield
    except SpecError as error:
        raise KnnError(error.message, error.code, parts.get(error.part)) from error


def read_policy(workspace: Workspace, spec: Spec, options: Options) -> Policy:
    """The specification's policy, with any changes that the options make."""
    policy = spec.policy
    if "ties" in options:
        policy = policy._replace(ties=options.text("ties"))
        if policy.ties == "nearest" and not spec.is_knn:
            raise KnnError("ties(nearest) is for discrim knn only", span=options["ties"])
    if "priors" in options:
        policy = policy._replace(priors=_priors(workspace, options["priors"]))
    if "costs" in options:  # these replace the fit's cutoff, which would otherwise outrank them
        policy = policy._replace(costs=_costs(workspace, options["costs"]), cutoff=None)
    if "cutoff" in options:
        is_off = options.text("cutoff") == "none"
        policy = policy._replace(cutoff=None if is_off else words.number(options["cutoff"], 0, 1))
    if "positive" in options:
        policy = policy._replace(positive=options.text("positive"))
    if "threshold" in options:
        policy = policy._replace(threshold=words.number(options["threshold"], 0, 1))
    return policy


def policy_for(workspace: Workspace, fit: Fit, options: Options) -> Policy:
    """The fit's policy, with any changes that a later command makes."""
    if fit.groups is None:
        for name in DECIDING_NAMES:
            if name in options:
                raise KnnError(
                    f"option {name}() not allowed after a regression", span=options.written[name]
                )
        return fit.spec.policy
    policy = read_policy(workspace, fit.spec, options)
    with underlining(options):
        if isinstance(policy.positive, str):
            policy = policy._replace(positive=fit.groups.place_named(policy.positive))
        policy.check(fit.sample.groups)
    return policy


def _costs(workspace: Workspace, span: Span) -> tuple[tuple[float, ...], ...] | None:
    if span.text == "none":
        return None
    return tuple(map(tuple, matrix_value(workspace, span).values.tolist()))


def _priors(workspace: Workspace, span: Span) -> str | tuple[float, ...]:
    for name in ("EQual", "PROPortional"):
        if words.abbreviates(span.text.lower(), name):
            return name.lower()
    if words.NAME.fullmatch(span.text) and span.text not in workspace.matrices:
        choices = ["equal", "proportional", *workspace.matrices]
        advice = suggestion(span.text, choices, "; use equal, proportional or a matrix")
        raise KnnError(f"unknown priors {span.text}{advice}", span=span)
    listed = words.words(span)
    if all(words.SIGNED_NUMBER.fullmatch(word.text) for word in listed):
        return tuple(words.number(word) for word in listed)
    values = matrix_value(workspace, span).values
    if min(values.shape) != 1:
        raise KnnError("priors() needs one row or column, with a value for each group", span=span)
    return tuple(values.ravel().tolist())
