"""The weights of the criteria by which partitions are scored."""

import math
from collections.abc import Mapping
from numbers import Real
from typing import Any, Self

import attrs

from clustevo.errors import InputError
from clustevo.values.tags import tagged

# Round numbers near those that `benchmarks.criteria` fits, and checks on each family left out.
_WEIGHTING = {
    "reproducibility": 11,
    "ari": 8,
    "valley": 12,
    "isolation": 15,
    "separation": 8,
    "gaussian-gain": 7,
    "shape": 9,
    "balance": 10,
}
_K_SCORE = {
    "stability": 21,
    "agreement": 18,
    "modularity": 22,
    "parsimony": 8,
    "valley": 11,
    "isolation": 13,
    "gaussian-gain": 6,
    "shape": 23,
    "balance": 8,
}
_FINER = {"conductance": -5.5}
_WIDE_WEIGHTING = {"stability": 11, "ari": 5, "modularity": 14, "gaussian-gain": 4}
_WIDE_K_SCORE = {"reproducibility": 12, "ari": 10, "modularity": 17, "gaussian-gain": 5}
_MIXED_WEIGHTING = {
    "stability": 11,
    "reproducibility": 14,
    "ari": 14,
    "modularity": 10,
    "latent-class-gain": 20,
}
_MIXED_K_SCORE = {
    "reproducibility": 12,
    "agreement": 16,
    "latent-class-gain": 6,
    "davies-bouldin": 5,
}


class _Weights(dict[Any, float]):
    """A dictionary that cannot be changed."""

    def _refuse(self, *_: Any, **__: Any) -> Any:
        raise TypeError("Criteria are frozen. Make new ones with `Criteria.with_weights`.")

    __setitem__ = __delitem__ = __ior__ = _refuse
    clear = pop = popitem = setdefault = update = _refuse

    def __hash__(self) -> int:  # type: ignore[override]
        return hash(frozenset(self.items()))

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (dict(self),)


def _weights(given: Mapping[Any, float]) -> Mapping[Any, float]:
    if not isinstance(given, Mapping):
        raise InputError(f"Criteria take a dictionary such as {{'valley': 12}}, not {given!r}.")
    for name, weight in given.items():
        if isinstance(weight, bool) or not isinstance(weight, Real) or not math.isfinite(weight):
            raise InputError(f"The weight of {name!r} must be a finite number, not {weight!r}.")
    return _Weights(given)


@tagged("Criteria")
@attrs.frozen
class Criteria:
    """Fitness functions and their weights. A partition's score is minus the weighted sum of costs.

    Parameters
    ----------
    weights : The weight of each fitness function, given by name or as an instance.
    finer : Only for choosing k: weights on the least cost of any partition with the next larger k.
        A negative one favours a k that cannot be split well.

    Examples
    --------
    >>> Criteria.default().with_weights({"davies-bouldin": 3}).weights["davies-bouldin"]
    3
    """

    weights: Mapping[Any, float] = attrs.field(converter=_weights)
    finer: Mapping[Any, float] = attrs.field(factory=dict, converter=_weights)

    @classmethod
    def default(cls, *, wide: bool = False, mixed: bool = False, for_k: bool = False) -> Self:
        """The criteria that "evidence" stands for.

        Parameters
        ----------
        wide : Those for data of over 40 columns, where gaps and Gaussians tell little.
        mixed : Those for a table with categories, of any width, whose gaps mean nothing.
        for_k : Those of `k_score`, not of `weighting`.

        Returns
        -------
        Them, with `constraints` at a weight of 1, or of 2 for k.
        """
        hints = {"constraints": 2 if for_k else 1}
        if mixed:
            return cls((_MIXED_K_SCORE if for_k else _MIXED_WEIGHTING) | hints)
        if wide:
            return cls((_WIDE_K_SCORE if for_k else _WIDE_WEIGHTING) | hints)
        return cls((_K_SCORE if for_k else _WEIGHTING) | hints, _FINER if for_k else {})

    def with_weights(self, changes: Mapping[Any, float]) -> Self:
        """These criteria with some weights changed or added. A weight of 0 switches one off.

        Parameters
        ----------
        changes : The new weights, by fitness function.

        Returns
        -------
        New criteria.
        """
        return type(self)({**self.weights, **changes}, self.finer)
