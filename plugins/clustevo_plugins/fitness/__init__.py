"""The built-in fitness functions."""

from clustevo import Register, hookimpl


@hookimpl
def register_fitness_functions(register: Register) -> None:
    register("hamming", f"{__name__}.hamming:Hamming")
    register("ari", f"{__name__}.ari:AdjustedRand")
    register("radius", f"{__name__}.radius:Radius")
    register("davies-bouldin", f"{__name__}.davies_bouldin:DaviesBouldin")
    register("likelihood", f"{__name__}.likelihood:Likelihood")
    register("constraints", f"{__name__}.constraints:ConstraintsMet")
    register("stability", f"{__name__}.agreement:Stability")
    register("reproducibility", f"{__name__}.agreement:Reproducibility")
    register("agreement", f"{__name__}.agreement:Agreement")
    register("modularity", f"{__name__}.cuts:Modularity")
    register("conductance", f"{__name__}.cuts:Conductance")
    register("shape", f"{__name__}.cuts:Shape")
    register("valley", f"{__name__}.gaps:Valley")
    register("isolation", f"{__name__}.gaps:Isolation")
    register("separation", f"{__name__}.gaps:Separation")
    register("gaussian-gain", f"{__name__}.gaussian_gain:GaussianGain")
    register("balance", f"{__name__}.sizes:Balance")
    register("parsimony", f"{__name__}.sizes:Parsimony")
    register("latent-class-gain", f"{__name__}.latent_class_gain:LatentClassGain")
