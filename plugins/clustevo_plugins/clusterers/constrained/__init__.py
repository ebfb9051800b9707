"""The built-in clusterers that use constraints."""

from clustevo import Register, hookimpl


@hookimpl
def register_clusterers(register: Register) -> None:
    register("constrained-gmm", f"{__name__}.gmm.clusterer:ConstrainedMixture")
    register("constrained-linkage", f"{__name__}.linkage:ConstrainedLinkage")
    register("constrained-spectral", f"{__name__}.spectral:ConstrainedSpectral")
    register("cop-kmeans", f"{__name__}.cop_kmeans:CopKMeans")
    register("cvqe", f"{__name__}.cvqe:CVQE")
    register("lcvqe", f"{__name__}.cvqe:LCVQE")
    register("mpck-means", f"{__name__}.mpck_means:MPCKMeans")
    register("pck-means", f"{__name__}.pck_means:PCKMeans")
