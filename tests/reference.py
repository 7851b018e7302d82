"""A plain implementation of the rules in man/methods.md, sharing no code with knncli.

It takes lists, copies no weights and looks at every pair: slow, and easy to check by eye.
"""

import math
from collections import Counter
from fractions import Fraction

import numpy as np

CONTINUOUS = [
    "L2", "L2squared", "L1", "Linfinity", "L(3)", "Lpower(1.5)", "L(40)",
    "Canberra", "angular", "correlation", "hamming", "cosine",
]  # fmt: skip
BINARY = [
    "matching", "Jaccard", "Russell", "Hamann", "Dice", "antiDice", "Sneath",
    "Rogers", "Ochiai", "Kulczynski", "Yule", "Pearson", "Anderberg", "Gower2",
]  # fmt: skip
POWERS = {"L2": 2, "L2squared": 2, "L1": 1, "L(3)": 3, "Lpower(1.5)": 1.5, "L(40)": 40}


def binary_similarity(name, x, y):
    a = sum(u != 0 and v != 0 for u, v in zip(x, y))
    b = sum(u != 0 and v == 0 for u, v in zip(x, y))
    c = sum(u == 0 and v != 0 for u, v in zip(x, y))
    p = len(x)
    d = p - a - b - c
    margins = (a + b) * (a + c) * (b + d) * (c + d)
    if name in ("Jaccard", "Dice", "antiDice", "Ochiai", "Kulczynski") and d == p:
        return 1
    if name in ("Ochiai", "Kulczynski") and 0 in (a + b, a + c):
        return 0
    if name in ("Yule", "Pearson"):
        if b + c == 0 or a + d == 0:
            return 1 if b + c == 0 else -1
        if a * d == b * c:
            return 0
    if name in ("Anderberg", "Gower2"):
        if p in (a, d):
            return 1
        if margins == 0:
            return 0
    return {
        "matching": lambda: (a + d) / p,
        "Jaccard": lambda: a / (a + b + c),
        "Russell": lambda: a / p,
        "Hamann": lambda: (a + d - b - c) / p,
        "Dice": lambda: 2 * a / (2 * a + b + c),
        "antiDice": lambda: a / (a + 2 * (b + c)),
        "Sneath": lambda: 2 * (a + d) / (2 * (a + d) + b + c),
        "Rogers": lambda: (a + d) / (a + d + 2 * (b + c)),
        "Ochiai": lambda: a / math.sqrt((a + b) * (a + c)),
        "Kulczynski": lambda: (a / (a + b) + a / (a + c)) / 2,
        "Yule": lambda: (a * d - b * c) / (a * d + b * c),
        "Pearson": lambda: (a * d - b * c) / math.sqrt(margins),
        "Anderberg": lambda: (a / (a + b) + a / (a + c) + d / (c + d) + d / (b + d)) / 4,
        "Gower2": lambda: a * d / math.sqrt(margins),
    }[name]()


def direction(row, centered):
    if centered:
        exact = [Fraction(v) for v in row]
        row = [float(v - sum(exact) / len(exact)) for v in exact]
    length = math.hypot(*row)
    return [v / length for v in row] if length else None


def judged(name, x, y):
    """The number on which ties are judged."""
    if name in BINARY:
        return 1 - binary_similarity(name, x, y)
    if name in ("angular", "correlation", "cosine"):
        u, v = (direction(row, name == "correlation") for row in (x, y))
        return math.dist(u, v) if u and v else 0 if u == v else math.sqrt(2)
    gaps = [abs(u - v) for u, v in zip(x, y)]
    if name == "hamming":
        return sum(gap != 0 for gap in gaps)
    if name == "Canberra":
        return sum(gap / (abs(u) + abs(v)) for gap, u, v in zip(gaps, x, y) if gap)
    if name == "Linfinity" or max(gaps) == 0:
        return max(gaps)
    return max(gaps) * sum((gap / max(gaps)) ** POWERS[name] for gap in gaps) ** (1 / POWERS[name])


def reach(name, value):
    if name in BINARY:
        return value + 1e-12
    return value * (1 + 1e-9) + 1e-12 * (name in ("angular", "correlation", "cosine"))


def reported(name, value):
    if value <= reach(name, 0):
        return 0
    if name in BINARY:
        return math.sqrt(2 * value)
    return {"L2squared": value**2, "Lpower(1.5)": value**1.5, "cosine": value**2 / 2}.get(
        name, value
    )


def neighbors(rows, query, measure="L2", k=1, radius=None, without=None):
    """(judged distance, row number) of each neighbour, nearest first."""
    ranked = sorted((judged(measure, query, row), i) for i, row in enumerate(rows) if i != without)
    if radius is not None:
        return [(d, i) for d, i in ranked if reported(measure, d) <= radius * (1 + 1e-9)]
    return [(d, i) for d, i in ranked if d <= reach(measure, ranked[k - 1][0])]


def vote_weights(found, measure, vote, k):
    shown = [reported(measure, d) for d, _ in found]
    if vote == "uniform" or not found:
        return [1] * len(found)
    if vote == "inverse":
        return [d == 0 for d in shown] if shown[0] == 0 else [1 / d for d in shown]
    edge = found[k - 1][0]
    if reach(measure, found[0][0]) >= edge:
        return [1] * len(found)
    return [
        0 if reach(measure, d) >= edge else (shown[k - 1] - s) / (shown[k - 1] - shown[0])
        for (d, _), s in zip(found, shown)
    ]


def classify(rows, groups, query, priors="equal", ties="missing", vote="uniform", **search):
    """The class (None if there is none) and the posteriors, with groups in sorted order."""
    measure, levels = search.get("measure", "L2"), sorted(set(groups))
    found = neighbors(rows, query, **search)
    weights = vote_weights(found, measure, vote, search.get("k", 1))
    scores = []
    for place, level in enumerate(levels):
        size = groups.count(level)
        prior = 1 if priors == "equal" else size if priors == "proportional" else priors[place]
        scores.append(
            prior * sum(w for w, (_, i) in zip(weights, found) if groups[i] == level) / size
        )
    if not any(scores):
        return None, [math.nan] * len(levels)
    top = [level for level, score in zip(levels, scores) if score >= max(scores) * (1 - 1e-12)]
    if ties == "nearest":
        nearest = {level: min(d for d, i in found if groups[i] == level) for level in top}
        top = [level for level in top if nearest[level] <= reach(measure, min(nearest.values()))]
    winner = top[0] if len(top) == 1 or ties == "first" else None
    return winner, [score / sum(scores) for score in scores]


def regress(rows, outcomes, query, statistic="mean", vote="uniform", **search):
    found = neighbors(rows, query, **search)
    weights = vote_weights(found, search.get("measure", "L2"), vote, search.get("k", 1))
    if not found:
        return math.nan
    if statistic == "mean":
        return sum(w * outcomes[i] for w, (_, i) in zip(weights, found)) / sum(weights)
    pairs = sorted((outcomes[i], w) for w, (_, i) in zip(weights, found))

    def halfway(ordered):
        passed = 0
        for value, weight in ordered:
            passed += weight
            if passed >= sum(weights) / 2 * (1 - 1e-9):
                return value

    return (halfway(pairs) + halfway(pairs[::-1])) / 2


def pooled_covariance(rows, groups):
    rows, groups = np.array(rows), np.array(groups)
    residuals = np.vstack([rows[groups == g] - rows[groups == g].mean(axis=0) for g in set(groups)])
    return residuals.T @ residuals / (len(rows) - len(set(groups)))


def whitened(rows, groups, without=None):
    """The rows times L, where L L' is the inverse of the pooled covariance of all rows but one."""
    kept = [i for i in range(len(rows)) if i != without]
    covariance = pooled_covariance([rows[i] for i in kept], [groups[i] for i in kept])
    factor = np.linalg.cholesky(np.linalg.inv(covariance))
    return [[math.fsum(np.array(row) * column) for column in factor.T] for row in rows]


def great_circle(first, second, radius=6371):
    """By the haversine formula, from degrees."""
    lat1, lon1, lat2, lon2 = map(math.radians, (*first, *second))
    across = math.cos(lat1) * math.cos(lat2) * math.sin((lon2 - lon1) / 2) ** 2
    return 2 * radius * math.asin(min(math.sqrt(math.sin((lat2 - lat1) / 2) ** 2 + across), 1))


def donors(rows, query, column, k, categorical=(), power=2):
    """(distance, value) of each donor. None marks a gap, and two levels differ in two places."""
    found = []
    for row in rows:
        shared = [j for j, pair in enumerate(zip(query, row)) if None not in pair]
        if shared and row[column] is not None:
            total = sum(
                2 * (query[j] != row[j]) if j in categorical else abs(query[j] - row[j]) ** power
                for j in shared
            )
            found.append(((total * len(row) / len(shared)) ** (1 / power), row[column]))
    found.sort()
    if len(found) < k:
        return []
    return [(d, value) for d, value in found if d <= found[k - 1][0] * (1 + 1e-9)]


def outlier_factors(rows, k, queries=None):
    """Breunig's factor with all ties. A k-distance of 0 becomes that of the nearest other place."""
    around = [neighbors(rows, row, k=k, without=i) for i, row in enumerate(rows)]
    k_distances = [
        found[-1][0] or min(d for d in (math.dist(row, other) for other in rows) if d)
        for row, found in zip(rows, around)
    ]

    def density(found):
        return len(found) / sum(max(d, k_distances[i]) for d, i in found)

    wanted = around if queries is None else [neighbors(rows, query, k=k) for query in queries]
    return [
        sum(density(around[i]) for _, i in found) / len(found) / density(found) for found in wanted
    ]


def text_features(text):
    """For lower-case words that blanks divide."""
    features = []
    for word in text.split():
        padded = f" {word} "
        features.append(f"the word {word}")
        features += [
            padded[at : at + size] for size in (2, 3) for at in range(len(padded) - size + 1)
        ]
    return features


def text_cosines(texts, queries):
    """By TF-IDF, as queries by texts. A feature that no text has still adds to a query's length."""
    counted = [Counter(text_features(text)) for text in texts]
    holders = Counter(feature for counts in counted for feature in counts)

    def vector(counts):
        weights = {
            feature: (1 + math.log(count))
            * (1 + math.log((1 + len(texts)) / (1 + holders[feature])))
            for feature, count in counts.items()
        }
        length = math.hypot(*weights.values())
        return {feature: weight / length for feature, weight in weights.items()}

    vectors = [vector(counts) for counts in counted]
    return [
        [
            sum(weight * other.get(feature, 0) for feature, weight in own.items())
            for other in vectors
        ]
        for own in (vector(Counter(text_features(query))) for query in queries)
    ]
