"""Tells clustevo of the optimizer "cultural"."""

import clustevo


@clustevo.hookimpl
def register_optimizers(register: clustevo.Register) -> None:
    # Given as text, the class is imported only when someone asks for it.
    register("cultural", "clustevo_cultural.optimizer:CulturalOptimizer")
