"""The built-in clusterers."""

from clustevo import Register, hookimpl


@hookimpl
def register_clusterers(register: Register) -> None:
    register("single", f"{__name__}.linkage:Single")
    register("complete", f"{__name__}.linkage:Complete")
    register("average", f"{__name__}.linkage:Average")
    register("weighted", f"{__name__}.linkage:Weighted")
    register("centroid", f"{__name__}.linkage:Centroid")
    register("median", f"{__name__}.linkage:Median")
    register("ward", f"{__name__}.linkage:Ward")
    register("kmeans", f"{__name__}.kmeans:KMeans")
    register("gmm", f"{__name__}.gmm:GaussianMixture")
    register("spectral", f"{__name__}.spectral:Spectral")
    register("genie", f"{__name__}.genie:Genie")
    register("density", f"{__name__}.density:Density")
    register("leiden", f"{__name__}.leiden:Leiden")
    register("leiden-uneven", f"{__name__}.leiden:UnevenLeiden")
    register("neural-gas", f"{__name__}.neural_gas:NeuralGas")
    register("latent-class", f"{__name__}.latent_class:LatentClass")
