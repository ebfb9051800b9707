"""The built-in optimizers."""

from clustevo import Register, hookimpl


@hookimpl
def register_optimizers(register: Register) -> None:
    register("ga", f"{__name__}.ga:GeneticAlgorithm")
    register("ica", f"{__name__}.ica:ImperialistCompetition")
    register("local-search", f"{__name__}.local_search:LocalSearch")
    register("random-search", f"{__name__}.random_search:RandomSearch")
