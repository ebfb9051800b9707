"""Our Leiden algorithm against leidenalg's, by the modularity that each reaches on one graph."""

from pathlib import Path

import click
import igraph
import leidenalg
import numpy as np

from benchmarks import peers, public
from benchmarks.tables import show
from clustevo import Sample
from clustevo.kit.communities import leiden


@click.command()
@public.folder_argument
def main(folder: Path) -> None:
    """Print the means over the real sets, cut to 2,000 rows. FOLDER holds the public data."""
    found = {0.5: [], 1.0: [], 8.0: []}
    for X, _, metric in public.real(folder).values():
        rng = np.random.default_rng(0)
        network = Sample(peers.prepared(X[rng.permutation(X.shape[0])[:2000]], metric)).network(24)
        links = network.links().tocoo()
        once = links.row < links.col
        graph = igraph.Graph(links.shape[0], np.column_stack([links.row, links.col])[once])
        weights = links.data[once].tolist()
        for resolution, scores in found.items():
            theirs = leidenalg.find_partition(
                graph,
                leidenalg.RBConfigurationVertexPartition,
                weights=weights,
                resolution_parameter=resolution,
                seed=0,
            )
            ours = [leiden(network, resolution, rng, n_passes).tolist() for n_passes in (1, 2)]
            sides = [*ours, theirs.membership]
            scores.append([graph.modularity(side, weights, resolution) for side in sides])
    header = ["resolution", "ours, one pass", "ours, two passes", "leidenalg, two passes"]
    lines = [[f"{resolution:g}", *np.mean(rows, axis=0)] for resolution, rows in found.items()]
    show("Mean modularity", [header, *lines])


if __name__ == "__main__":
    main()
