"""The built-in fitness functions."""

from clustevo import Register, hookimpl


@hookimpl
def register_fitness_functions(register: Register) -> None:
    register("hamming", f"{__name__}.hamming:Hamming")
    register("ari", f"{__name__}.ari:AdjustedRand")
    register("radius", f"{__name__}.radius:Radius")
    register("davies-bouldin", f"{__name__}.davies_bouldin:DaviesBouldin")
    register("likelihood", f"{__name__}.likelihood:Likelihood")
