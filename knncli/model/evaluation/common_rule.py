"""The one decision rule under which models are compared."""

from collections.abc import Mapping

import numpy as np

from knncli.model.model import Model
from knncli.model.spec import Policy

# What holds where the models disagree: the likeliest group wins, as after a logit.
NEUTRAL = Policy(priors="proportional", ties="first")
SETTINGS = ("priors", "cutoff", "costs", "threshold", "positive", "ties")


def in_order_of(labels: list[str], policy: Policy, own_labels: list[str]) -> Policy:
    """A policy whose groups are in the order of `own_labels`, for those in that of `labels`."""
    if labels == own_labels:
        return policy
    order = [own_labels.index(label) for label in labels]
    policy = policy._replace(positive=order.index(int(policy.positive)))
    if not isinstance(policy.priors, str):
        policy = policy._replace(priors=tuple(policy.priors[place] for place in order))
    if policy.costs is not None:
        costs = np.array(policy.costs)[np.ix_(order, order)]
        policy = policy._replace(costs=tuple(map(tuple, costs.tolist())))
    return policy


def _own_rules(models: Mapping[str, Model]) -> dict[str, Policy]:
    """With groups in the first model's order."""
    labels = next(iter(models.values())).fit.labels
    return {
        name: in_order_of(labels, model.fit.spec.policy, model.fit.labels)
        for name, model in models.items()
    }


def agreed_rule(models: Mapping[str, Model]) -> Policy:
    """Each setting that all the models share, and the neutral one otherwise."""
    first, *others = _own_rules(models).values()
    disputed = {
        setting: getattr(NEUTRAL, setting)
        for setting in SETTINGS
        if any(getattr(other, setting) != getattr(first, setting) for other in others)
    }
    if "positive" in disputed:  # the same cutoff is then another rule
        disputed["cutoff"] = None
    return first._replace(**disputed)


def set_aside(models: Mapping[str, Model], rule: Policy) -> dict[str, list[str]]:
    """For each model, those of its own settings that the rule overrides. Ties hardly matter."""
    found = {}
    for name, own in _own_rules(models).items():
        settings = [
            setting
            for setting in ("priors", "cutoff", "costs", "threshold")
            if getattr(own, setting) not in (getattr(rule, setting), None, 0)
        ]
        if settings:
            found[name] = settings
    return found
