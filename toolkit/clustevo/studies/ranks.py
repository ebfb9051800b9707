"""Which methods differ: mean ranks, Friedman's test, and Wilcoxon's for each two methods."""

import math
from collections.abc import Sequence
from itertools import combinations
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from scipy import stats

from clustevo.kit.arrays import Floats
from clustevo.studies.estimates import Estimate
from clustevo.studies.markup import latex_table, markdown_table

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_DECIMALS = 12  # Scores that differ only by rounding error are tied.


class Friedman(NamedTuple):
    """Friedman's test that all methods rank alike. NaN for fewer than 3 methods or 2 blocks."""

    statistic: float
    p: float


class Difference(NamedTuple):
    """Two methods, compared block by block. `first` has the better mean rank.

    Attributes
    ----------
    difference, low, high : The mean of `first` less `second`, with its 95% Student's t interval.
    wins, ties, losses : The blocks in which `first` is better, level and worse.
    p, p_holm : Wilcoxon's two-sided signed-rank test; and with Holm's correction for all pairs.
    """

    first: str
    second: str
    difference: float
    low: float
    high: float
    wins: int
    ties: int
    losses: int
    p: float
    p_holm: float


class Ranks(list[dict[str, Any]]):
    """One row a method, best first. `Study.ranks` makes it, and `pandas.DataFrame` takes it.

    A row holds `method`, its mean `rank`, and the measure's `mean`, `low` and `high`. Its `wins`,
    `ties`, `losses` and `p_holm` are against the best method, whose own are None.

    Parameters
    ----------
    scores : (blocks, methods) array. NaN ranks last.
    methods, measure : The names of its columns, and of what it holds.
    blocks : What its rows are, in the plural.
    higher_is_better, alpha : As for `Study.ranks`.

    Attributes
    ----------
    differences : A `Difference` for each two methods.
    friedman : Friedman's statistic, corrected for ties, and its p-value.

    References
    ----------
    Demšar (2006), "Statistical comparisons of classifiers over multiple data sets", JMLR 7.
    Benavoli, Corani and Mangili (2016), "Should we really use post-hoc tests based on
    mean-ranks?", JMLR 17: the reason why Wilcoxon's test decides `groups`, and not Nemenyi's.
    """

    def __init__(
        self,
        scores: Floats,
        methods: Sequence[str],
        measure: str,
        blocks: str,
        *,
        higher_is_better: bool,
        alpha: float,
    ) -> None:
        self.measure, self.blocks, self.n_blocks, self.alpha = measure, blocks, len(scores), alpha
        merits = (scores if higher_is_better else -scores).round(_DECIMALS)
        merits[np.isnan(merits)] = -np.inf
        ranks = stats.rankdata(-merits, axis=1)
        order = np.argsort(ranks.mean(axis=0), kind="stable")
        self.friedman = _friedman(ranks)
        self.differences = _differences(
            scores.T[order], merits.T[order], [methods[i] for i in order]
        )
        against_best: list[dict[str, Any]] = [dict.fromkeys(["wins", "ties", "losses", "p_holm"])]
        against_best += [
            {"wins": pair.losses, "ties": pair.ties, "losses": pair.wins, "p_holm": pair.p_holm}
            for pair in self.differences[: len(methods) - 1]
        ]
        super().__init__(
            {"method": methods[i], "rank": float(ranks[:, i].mean())}
            | Estimate.of(scores[:, i])._asdict()
            | tally
            for i, tally in zip(order, against_best, strict=True)
        )

    @property
    def critical_difference(self) -> float:
        """The least difference of two mean ranks that Nemenyi's test finds at `alpha`."""
        quantile = stats.studentized_range.ppf(1 - self.alpha, len(self), np.inf)
        return float(quantile * math.sqrt(len(self) * (len(self) + 1) / (12 * self.n_blocks)))

    @property
    def groups(self) -> list[tuple[str, ...]]:
        """The longest runs of methods, in order of rank, of which no two differ at `alpha`."""
        names = [row["method"] for row in self]
        apart = {(pair.first, pair.second) for pair in self.differences if pair.p_holm < self.alpha}
        groups, reached = [], 0
        for start in range(len(names)):
            end = start + 1
            while end < len(names) and apart.isdisjoint((a, names[end]) for a in names[start:end]):
                end += 1
            if end > max(reached, start + 1):
                groups.append(tuple(names[start:end]))
            reached = max(reached, end)
        return groups

    def table(self) -> str:
        """The rows as a Markdown table."""
        return markdown_table(self._lines())

    def latex(self) -> str:
        """The rows as a LaTeX `tabular`, for the booktabs package."""
        return latex_table(self._lines())

    def conclusion(self) -> str:
        """What the tests say, in a few sentences."""
        sentences = [f"Ranked by {self.measure} over {self.n_blocks} {self.blocks}."]
        if not math.isnan(self.friedman.p):
            sentences.append(f"Friedman's test: p = {self.friedman.p:.2g}.")
        n_apart = sum(pair.p_holm < self.alpha for pair in self.differences)
        sentences.append(
            f"Pairs of methods that differ at {self.alpha:g} by Wilcoxon's test with Holm's "
            f"correction: {n_apart} of {len(self.differences)}."
        )
        # Even winning every block has a p-value of 2 / 2 ** blocks.
        needed = math.floor(math.log2(2 * len(self.differences) / self.alpha)) + 1
        if self.n_blocks < needed:
            sentences.append(f"It takes at least {needed} {self.blocks} to show a difference.")
        return " ".join(sentences)

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draw the critical-difference diagram, in which a bar joins each of `groups`.

        Parameters
        ----------
        ax : Matplotlib axes; by default, new ones.

        Returns
        -------
        The axes.
        """
        from clustevo.studies.diagram import draw

        return draw({row["method"]: row["rank"] for row in self}, self.groups, ax)

    def __repr__(self) -> str:
        return f"{self.table()}\n\n{self.conclusion()}"

    def _lines(self) -> list[list[str]]:
        lines = [["method", "rank", self.measure, "won/tied/lost to the best", "p (Holm)"]]
        for row in self:
            estimate = Estimate(row["mean"], row["low"], row["high"])
            versus = ["{wins}/{ties}/{losses}", "{p_holm:.2g}"] if len(lines) > 1 else ["", ""]
            cells = [cell.format_map(row) for cell in versus]
            lines.append([row["method"], f"{row['rank']:.2f}", str(estimate), *cells])
        return lines


def _friedman(ranks: Floats) -> Friedman:
    if ranks.shape[0] < 2 or ranks.shape[1] < 3:
        return Friedman(math.nan, math.nan)
    if not np.ptp(ranks):
        return Friedman(0.0, 1.0)
    result = stats.friedmanchisquare(*ranks.T)
    return Friedman(float(result.statistic), float(result.pvalue))


def _differences(scores: Floats, merits: Floats, methods: Sequence[str]) -> list[Difference]:
    pairs = list(combinations(range(len(methods)), 2))
    with np.errstate(invalid="ignore"):  # Two methods that both lack a score are tied.
        leads = [np.nan_to_num((merits[i] - merits[j]).round(_DECIMALS)) for i, j in pairs]
    p = np.array([_wilcoxon(lead) for lead in leads])
    return [
        Difference(
            methods[i],
            methods[j],
            *Estimate.of(scores[i] - scores[j]),
            wins=int((lead > 0).sum()),
            ties=int((lead == 0).sum()),
            losses=int((lead < 0).sum()),
            p=float(plain),
            p_holm=float(corrected),
        )
        for (i, j), lead, plain, corrected in zip(pairs, leads, p, _holm(p), strict=True)
    ]


def _wilcoxon(leads: Floats) -> float:
    return float(stats.wilcoxon(leads).pvalue) if np.count_nonzero(leads) > 1 else 1.0


def _holm(p: Floats) -> Floats:
    order, corrected = np.argsort(p), np.empty(len(p))
    corrected[order] = np.maximum.accumulate(p[order] * np.arange(len(p), 0, -1)).clip(max=1)
    return corrected
