"""How much better Gaussian clusters describe the data than one Gaussian does."""

import math

import attrs
import numpy as np
from scipy.special import entr

from clustevo import Evidence, Objective
from clustevo.kit import fields
from clustevo.kit.arrays import Floats, Labels
from clustevo.kit.centres import cluster_means
from clustevo.kit.gaussians import Gaussians, moments_of
from clustevo_plugins.fitness.criterion import criterion


@attrs.frozen
class GaussianGain:
    """Minus the log-likelihood per row that a Gaussian for each cluster gains over one for all.

    It takes the better, by BIC (Schwarz, 1978), of a covariance for each cluster and a common one,
    in the leading principal components. The inverse hyperbolic sine damps very large gains.
    """

    max_components: int = fields.integer(10, low=1)

    def bind(self, evidence: Evidence) -> Objective:
        X = evidence.need_sample("gaussian-gain").principal_components(self.max_components)
        (n_rows, n_columns), moments = X.shape, moments_of(X)
        unsplit = _log_volumes(Gaussians.fit(moments.sum(axis=0)[None]).pooled)

        def merit(labels: Labels) -> float:
            sizes = np.bincount(labels)
            fit = Gaussians.fit(cluster_means(moments, labels, len(sizes)) * sizes[:, None])
            price = (len(sizes) - 1) * (n_columns + 1) * math.log(n_rows) / (2 * n_rows)
            own = fit.shares @ _log_volumes(fit.covariances) + price * (n_columns + 2) / 2
            split = min(own, _log_volumes(fit.pooled) + price) + entr(sizes / n_rows).sum()
            return math.asinh(unsplit - split)

        return criterion(merit, n_rows)


def _log_volumes(covariances: Floats) -> Floats:
    return np.asarray(np.linalg.slogdet(covariances)[1] / 2)
