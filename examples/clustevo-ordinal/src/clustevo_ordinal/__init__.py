"""Tells clustevo of a representation, a criterion and a consensus function."""

import clustevo


@clustevo.hookimpl
def register_representations(register: clustevo.Register) -> None:
    register("mid-ranks", "clustevo_ordinal.representation:MidRanks")


@clustevo.hookimpl
def register_fitness_functions(register: clustevo.Register) -> None:
    register("median-silhouette", "clustevo_ordinal.criterion:MedianSilhouette")


@clustevo.hookimpl
def register_consensus_functions(register: clustevo.Register) -> None:
    register("k-modes", "clustevo_ordinal.consensus:KModes")
