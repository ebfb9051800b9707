"""The laws of each protocol, and Hypothesis strategies. This needs `clustevo[testing]`."""

from clustevo.testing import strategies
from clustevo.testing.checks import (
    LAWS,
    check_clusterer,
    check_consensus,
    check_fitness,
    check_optimizer,
    check_perturber,
    check_representation,
    laws_for,
    parametrize_with_laws,
)
from clustevo.testing.law import Law
from clustevo.testing.strategies import (
    data,
    ensembles,
    noisy_constraints,
    partitions,
    planted,
    samples,
    satisfiable_constraints,
)

__all__ = [
    "LAWS",
    "Law",
    "check_clusterer",
    "check_consensus",
    "check_fitness",
    "check_optimizer",
    "check_perturber",
    "check_representation",
    "data",
    "ensembles",
    "laws_for",
    "noisy_constraints",
    "parametrize_with_laws",
    "partitions",
    "planted",
    "samples",
    "satisfiable_constraints",
    "strategies",
]
