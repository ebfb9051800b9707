"""The partitions that the clusterers have made, by where each came from."""

from collections.abc import Mapping
from typing import NamedTuple, TypeAlias

import numpy as np

from clustevo.kit.arrays import Labels
from clustevo.values.ensemble import Ensemble


class Source(NamedTuple):
    """A clusterer, in one representation, asked for one number of clusters."""

    representation: str
    clusterer: str
    n_clusters: int


class Runs(NamedTuple):
    """A source's partition of the unperturbed rows, and those of the copies, by their numbers.

    A row that a copy lacks is ABSENT. A copy that changes nothing has the very array `labels`.
    """

    labels: Labels
    copies: Mapping[int, Labels]

    @property
    def replicates(self) -> Ensemble | None:
        """The partitions of the copies that differ from the data, if any were made."""
        found = [labels for labels in self.copies.values() if labels is not self.labels]
        return Ensemble(np.array(found)) if found else None


Members: TypeAlias = dict[Source, Runs]
