from functools import partial

import clustevo
from clustevo.testing import parametrize_with_laws

from clustevo_cultural import register_optimizers
from clustevo_cultural.optimizer import CulturalOptimizer


@parametrize_with_laws("optimizer", CulturalOptimizer())
def test_laws(component, law):
    law.check(component)


def test_separates_two_groups_when_used_by_name():
    X = [[group + row / 10] for group in (0, 100) for row in range(10)]
    with clustevo.use_registry(clustevo.Registry(blocked=["clustevo-cultural"])) as registry:
        register_optimizers(partial(registry.register, "optimizer"))
        model = clustevo.RobustClustering(2, optimizer="cultural", random_state=0).fit(X)
    assert model.labels_.tolist() == [0] * 10 + [1] * 10
