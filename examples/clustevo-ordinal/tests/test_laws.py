import numpy as np
import pytest
from clustevo import Evidence
from clustevo.testing import parametrize_with_laws

from clustevo_ordinal.consensus import KModes
from clustevo_ordinal.criterion import MedianSilhouette
from clustevo_ordinal.representation import MidRanks


@parametrize_with_laws("representation", MidRanks())
def test_the_representation(component, law):
    law.check(component)


@parametrize_with_laws("fitness", MedianSilhouette())
def test_the_criterion(component, law):
    law.check(component)


@parametrize_with_laws("consensus", KModes())
def test_the_consensus_function(component, law):
    law.check(component)


def test_ranks_worked_by_hand():
    ranks = MidRanks().fit(np.array([[1.0], [5], [5], [900]]), np.random.default_rng(0))
    assert ranks.transform(np.array([[0.0], [5], [6]])).tolist() == [[0], [0.5], [0.75]]


def test_a_silhouette_worked_by_hand():
    objective = MedianSilhouette().bind(Evidence([[0.0], [2], [10]]))
    assert objective(np.array([[0, 0, 1]])) == pytest.approx([-(9 / 10 + 7 / 8 + 0) / 3])
