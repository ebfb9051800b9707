"""Where an optimizer searches, and what it finds."""

import attrs
import numpy as np

from clustevo.kit.arrays import Floats, Ints, frozen_floats, frozen_ints


@attrs.frozen(eq=False)
class SearchSpace:
    """Vectors of `n_genes` integers from 0 to `n_values` − 1, and any `seeds` to start from."""

    n_genes: int
    n_values: int = 2
    seeds: Ints | None = attrs.field(default=None, converter=attrs.converters.optional(frozen_ints))

    def align(self, candidates: Ints, references: Ints) -> Ints:
        """Each candidate, written so that its genes can be mixed with its reference's."""
        return candidates

    def repair(self, candidates: Ints) -> Ints:
        """Each candidate, made feasible."""
        return candidates


@attrs.frozen(eq=False)
class SearchResult:
    """The best candidate, its cost, and the best cost after each step of the search."""

    best: Ints = attrs.field(converter=frozen_ints)
    cost: float = attrs.field(converter=float)
    history: Floats = attrs.field(factory=lambda: np.empty(0), converter=frozen_floats)
