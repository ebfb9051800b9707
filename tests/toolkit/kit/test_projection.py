import numpy as np

from clustevo.kit.projection import principal_components


def test_tied_spreads_still_give_as_many_components_as_asked():
    for n_levels in (*range(3, 60), 256):
        one_hot = np.repeat(np.eye(n_levels), 10, axis=0)
        projected = principal_components(one_hot, 2)
        assert np.allclose(projected.T @ projected, 10 * np.eye(2))
