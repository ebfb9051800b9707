"""The report's plots. Each draws a fitted estimator on Matplotlib axes."""

from clustevo.report.plots.data import plot_clusters, plot_partition, plot_profiles, plot_suspects
from clustevo.report.plots.workings import (
    plot_consensus,
    plot_k_scores,
    plot_levels,
    plot_ranking,
    plot_search,
)

__all__ = [
    "plot_clusters",
    "plot_consensus",
    "plot_k_scores",
    "plot_levels",
    "plot_partition",
    "plot_profiles",
    "plot_ranking",
    "plot_search",
    "plot_suspects",
]
