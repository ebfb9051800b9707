"""The built-in consensus functions."""

from clustevo import Register, hookimpl


@hookimpl
def register_consensus_functions(register: Register) -> None:
    register("median", f"{__name__}.median:Median")
    register("nearest", f"{__name__}.median:Nearest")
    register("co-association", f"{__name__}.co_association:CoAssociation")
    register("mcla", f"{__name__}.mcla:MetaClustering")
    register("hbgf", f"{__name__}.hbgf:BipartiteGraph")
