"""A short rule in words for a cluster, found by greedily raising its F-measure."""

import math
from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np

from clustevo.kit.arrays import Bools, Floats, Ints
from clustevo.methods import wording
from clustevo.report.strata import Strata
from clustevo.report.variables import Variable

# Whether conditions are joined by "or", and each one's emphasis on recall (β² of the F-measure).
# A greedy "and" never regains a row that it has lost, so one search holds on to them at
# first; and an "or" never sheds one.
_SEARCHES = ((False, (1, 1, 1)), (False, (16, 4, 1)), (True, (1 / 16, 1 / 4, 1)))
_NAMED_LEVELS = 3
_WORTH_A_CONDITION = 0.02  # In F-measure, as is the next.
_WORTH_A_DIGIT = 0.003


class Rule(NamedTuple):
    """The rule, the share of the rows meeting it that are in the cluster, and the reverse."""

    text: str
    precision: float
    recall: float


class Coded(NamedTuple):
    """A variable on the sampled rows: positions in its distinct values, the last for empty."""

    variable: Variable
    distinct: Floats
    codes: Ints

    @classmethod
    def of(cls, variable: Variable, strata: Strata) -> Self:
        """`variable` on the rows of `strata.sample`."""
        distinct, codes = np.unique(variable.read()[strata.sample], return_inverse=True)
        return cls(
            variable, distinct[~np.isnan(distinct)], codes.astype(np.min_scalar_type(len(codes)))
        )


class _Condition(NamedTuple):
    """From `low` to below `high`, or else one of `levels` or, if `negated`, of the others."""

    column: Coded
    low: float = -math.inf
    high: float = math.inf
    levels: tuple[int, ...] = ()
    negated: bool = False

    def holds(self, values: Floats) -> Bools:
        if self.levels:
            return np.asarray((np.isin(values, self.levels) != self.negated) & ~np.isnan(values))
        return (self.low <= values) & (values < self.high)

    def __str__(self) -> str:
        variable = self.column.variable
        if variable.kind == "word":
            verb = "mentions" if self.high == math.inf else "does not mention"
            return f"{variable.name} {verb} “{variable.levels[0]}”"
        if self.levels:
            names = wording.listed(
                (variable.levels[code] for code in self.levels), conjunction="or"
            )
            return f"{variable.name} is {'not ' * self.negated}{names}"
        whole = not (self.column.distinct % 1).any() and self.low.is_integer()
        if variable.kind == "number" and self.high == self.low + 1 and whole:
            return f"{variable.name} is {wording.number(self.low)}"
        dated, ends = variable.kind == "date", (self.low, self.high)
        phrases = ("on or after", "before") if dated else ("at least", "below")
        bounds = (
            f"{words} {wording.date(x, with_time=x % 1 > 0) if dated else wording.number(x)}"
            for words, x in zip(phrases, ends, strict=True)
            if math.isfinite(x)
        )
        return f"{variable.name} is {' but '.join(bounds)}"


def rule_for(cluster: int, columns: Sequence[Coded], strata: Strata) -> Rule | None:
    """Up to three conditions joined by "and" or by "or", or None if no rule beats having none.

    The search sees the sample, and precision and recall are counted on all rows.
    """
    inside = strata.labels[strata.sample] == cluster
    size = len(strata.members[cluster])
    score, conditions, either = 2 * size / (size + len(strata.labels)), [], False
    for disjunction, emphases in _SEARCHES:
        rival, found = _search(columns, inside, strata.weights, emphases, either=disjunction)
        if rival > score + _WORTH_A_CONDITION:
            score, conditions, either = rival, found if disjunction else _joined(found), disjunction
        if score > 1 - _WORTH_A_CONDITION:
            break
    if not conditions:
        return None
    holds = [each.holds(each.column.variable.read()) for each in conditions]
    met = np.any(holds, axis=0) if either else np.all(holds, axis=0)
    hits = met[strata.members[cluster]]
    text = (" or " if either else " and ").join(map(str, conditions))
    return Rule(text, float(hits.sum() / met.sum()), float(hits.mean()))


def _search(
    columns: Sequence[Coded],
    inside: Bools,
    weights: Floats,
    emphases: Sequence[float],
    *,
    either: bool,
) -> tuple[float, list[_Condition]]:
    """With "and" each condition narrows the rows taken; with "or" it adds some of those left."""
    size, open_rows = weights[inside].sum(), np.arange(len(inside))
    hits, taken = (0.0, 0.0) if either else (size, weights.sum())
    conditions: list[_Condition] = []
    for emphasis in emphases:
        best = (1 + emphasis) * hits / (emphasis * size + taken) + _WORTH_A_CONDITION
        masses, chosen = (weights[open_rows] * inside[open_rows], weights[open_rows]), None
        for column in columns:
            n_values, codes = len(column.distinct), column.codes[open_rows]
            sums = np.array([np.bincount(codes, mass, n_values) for mass in masses], np.float64)
            own, every = sums[:, :n_values]
            tally = _Tally(
                own, every, either * hits, either * taken + emphasis * size, 1 + emphasis
            )
            split = _best_levels if column.variable.kind == "category" else _best_threshold
            found, condition = split(column, tally)
            if found > best + 1e-9:
                best, chosen = found, condition
        if chosen is not None:
            meets = np.append(chosen.holds(chosen.column.distinct), False)
            met = meets[chosen.column.codes[open_rows]]
            hits, taken = (
                either * hits + masses[0][met].sum(),
                either * taken + masses[1][met].sum(),
            )
            open_rows = open_rows[met != either]
            conditions.append(chosen)
    return 2 * hits / (size + taken), conditions


class _Tally(NamedTuple):
    """For each value, the open rows in the cluster and in all; and what earlier conditions add."""

    own: Floats
    every: Floats
    hits: float
    base: float
    factor: float

    def scores(self, own: Floats, every: Floats) -> Floats:
        return self.factor * (self.hits + own) / (self.base + every)

    def of_splits(self, order: Ints) -> Floats:
        """A (2, splits) array: the score of the values before each gap, and of those after."""
        own, every = self.own[order].cumsum(), self.every[order].cumsum()
        after = self.scores(own[-1:] - own, every[-1:] - every)
        return np.stack([self.scores(own, every), after])[:, :-1]


def _best_threshold(column: Coded, tally: _Tally) -> tuple[float, _Condition | None]:
    present = np.flatnonzero(tally.every)
    if len(present) < 2:
        return -1.0, None
    scores = tally.of_splits(present)
    above, gap = np.unravel_index(scores.argmax(), scores.shape)
    # Among the neighbouring splits that are nearly as good, take the roundest number.
    worse = np.flatnonzero(scores[above] < scores.max() - _WORTH_A_DIGIT)
    first, last = (
        worse[worse < gap].max(initial=-1) + 1,
        worse[worse > gap].min(initial=len(present) - 1),
    )
    bound = _roundest(*column.distinct[present[[first, last]]].tolist())
    condition = _Condition(column, low=bound) if above else _Condition(column, high=bound)
    return float(scores.max()), condition


def _best_levels(column: Coded, tally: _Tally) -> tuple[float, _Condition | None]:
    present = np.flatnonzero(tally.every)
    if len(present) < 2:
        return -1.0, None
    # Shrinking the shares keeps levels of one row from crowding out the large ones.
    order = present[np.argsort(-tally.own[present] / (tally.every[present] + 2), kind="stable")]
    scores = tally.of_splits(order)[0]
    scores[_NAMED_LEVELS : max(len(order) - 1 - _NAMED_LEVELS, 0)] = -1
    count = int(scores.argmax()) + 1
    negated = 2 * count > len(order)
    named = column.distinct[order[count:] if negated else order[:count]].astype(int)
    return float(scores.max()), _Condition(column, levels=tuple(named.tolist()), negated=negated)


def _roundest(below: float, above: float) -> float:
    """The number with the fewest digits that exceeds `below` and not `above`."""
    coarsest = -math.ceil(math.log10(max(abs(below), abs(above))))
    for decimals in range(coarsest, coarsest + 15):
        for bound in (round((below + above) / 2, decimals), round(above, decimals)):
            if below < bound <= above:
                return bound
    return above


def _joined(conditions: list[_Condition]) -> list[_Condition]:
    """Bounds on one column become one condition."""
    joined: dict[object, _Condition] = {}
    for position, new in enumerate(conditions):
        key = position if new.levels else (id(new.column),)
        old = joined.get(key, new)
        joined[key] = new._replace(low=max(old.low, new.low), high=min(old.high, new.high))
    return list(joined.values())
