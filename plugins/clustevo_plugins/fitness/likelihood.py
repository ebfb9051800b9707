"""A cost for constraint selection that heeds the data and all the constraints."""

import attrs
import numpy as np
from scipy.special import entr

from clustevo import Constraints, Evidence, Objective
from clustevo.kit import fields
from clustevo.kit.arrays import Floats
from clustevo.kit.projection import principal_components
from clustevo.models.constraint_likelihood import ConstraintLikelihood
from clustevo_plugins.fitness.spread import Spread, spread_objective

_MAX_AXES = 100


@attrs.frozen
class Likelihood:
    """Minus the log-likelihood, per row, of the data and of every constraint, kept or not.

    Clusters are Gaussians with one covariance, drawn towards a sphere by the share `roundness`.
    The constraints are judged against chance, by `ConstraintLikelihood`.
    """

    roundness: float = fields.real(0.3, low=0.01, high=0.99)

    def bind(self, evidence: Evidence) -> Objective:
        X = evidence.need_X("likelihood")
        hints = ConstraintLikelihood.of(evidence.constraints or Constraints())
        kept = 1 - self.roundness
        scores = principal_components(X, _MAX_AXES)
        variances = scores.var(axis=0)
        whitened = scores / np.sqrt(kept * variances + (self.roundness * variances.mean() or 1.0))

        def cost(spread: Spread) -> Floats:
            shares = spread.sizes / len(X)
            means = spread.means * np.sqrt(shares)[:, :, None]
            # Wilks's lambda: the share of the data's volume that is left within the clusters.
            log_lambda = np.linalg.slogdet(np.eye(shares.shape[1]) - kept * means @ means.mT)[1]
            surprise = -hints.log_ratios(spread.labels) / len(X)
            return np.asarray(log_lambda / (2 * kept) + entr(shares).sum(axis=1) + surprise)

        return spread_objective(whitened, cost)
