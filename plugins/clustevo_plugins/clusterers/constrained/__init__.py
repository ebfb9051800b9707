"""The built-in clusterers that use constraints."""

from clustevo import Register, hookimpl


@hookimpl
def register_clusterers(register: Register) -> None:
    register("cop-kmeans", f"{__name__}.cop_kmeans:CopKMeans")
    register("cvqe", f"{__name__}.cvqe:CVQE")
