"""The built-in perturbers."""

from clustevo import Register, hookimpl


@hookimpl
def register_perturbers(register: Register) -> None:
    register("jitter", f"{__name__}.jitter:Jitter")
    register("subsample", f"{__name__}.rows:Subsample")
    register("bootstrap", f"{__name__}.rows:Bootstrap")
    register("shuffle", f"{__name__}.rows:Shuffle")
    register("identity", f"{__name__}.rows:Identity")
    register("features", f"{__name__}.features:Features")
