"""How much better a partition's latent classes explain a table than one class does."""

import math

import attrs
import numpy as np

from clustevo import Evidence, Objective
from clustevo.kit.arrays import Labels
from clustevo.kit.latent_classes import TableStatistics
from clustevo_plugins.fitness.criterion import criterion


@attrs.frozen
class LatentClassGain:
    """Minus the log-likelihood per row that a latent class for each cluster gains over one for all.

    Within a class the columns are independent, so a cluster gains only by what one column says of
    the others, and never by a category's own gaps. The inverse hyperbolic sine damps large gains.

    References
    ----------
    Biernacki, Celeux and Govaert (2000), "Assessing a mixture model for clustering with the
    integrated completed likelihood": this is the gain in ICL, for each row.
    """

    def bind(self, evidence: Evidence) -> Objective:
        table = TableStatistics.of(evidence.need_X("latent-class-gain"))
        n_rows = len(table.statistics)
        unsplit = table.log_densities(np.ones((n_rows, 1))).mean()
        price = table.n_parameters * math.log(n_rows) / (2 * n_rows)

        def merit(labels: Labels) -> float:
            shares = np.eye(labels.max() + 1)[labels]
            split = table.log_densities(shares)[np.arange(n_rows), labels].mean()
            return math.asinh(split - unsplit - labels.max() * price)

        return criterion(merit, n_rows)
