"""How far each algorithm was trusted, and the partitions beside the answer."""

from collections.abc import Iterator, Mapping
from typing import Any

import attrs

from clustevo.kit.arrays import Labels
from clustevo.values.tags import tagged


@tagged("Rank")
@attrs.frozen
class Rank(Mapping[str, Any]):
    """One algorithm's share of the vote, and what it rests on.

    It is also a flat mapping, so that `pandas.DataFrame(model.ranking_)` has a column a part.

    Attributes
    ----------
    clusterer : The algorithm's name.
    weight : Its members' share of the vote, in all representations.
    parts : Minus the cost of its best partition under each criterion, so that higher is better.
    representation : The name of the representation of that partition.
    """

    clusterer: str
    weight: float
    parts: dict[str, float]
    representation: str = ""

    def __getitem__(self, key: str) -> Any:
        return self._flat()[key]

    def __iter__(self) -> Iterator[str]:
        return iter(self._flat())

    def __len__(self) -> int:
        return len(self._flat())

    def _flat(self) -> dict[str, Any]:
        about = {"clusterer": self.clusterer, "representation": self.representation}
        return about | {"weight": self.weight} | self.parts


@tagged("Level")
@attrs.frozen(eq=False)
class Level:
    """A partition of all the rows, at one level of detail.

    Attributes
    ----------
    n_clusters : Its number of clusters.
    labels : Each row's cluster, from 0.
    score : The score of the partition that it was made from, on the scale of `k_scores_`.
    """

    n_clusters: int
    labels: Labels
    score: float
