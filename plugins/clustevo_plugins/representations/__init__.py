"""The built-in representations."""

from clustevo import Register, hookimpl


@hookimpl
def register_representations(register: Register) -> None:
    register("raw", f"{__name__}.units:Raw")
    register("standard", f"{__name__}.units:Standard")
    register("cosine", f"{__name__}.directions:Cosine")
    register("gnomonic", f"{__name__}.directions:Gnomonic")
    register("projection", f"{__name__}.directions:Projection")
    register("related", f"{__name__}.table:Related")
    register("table", f"{__name__}.table:Table")
    register("principal-components", f"{__name__}.whitening:PrincipalComponents")
    register("local-whitening", f"{__name__}.whitening:LocalWhitening")
    register("neighbour-embedding", f"{__name__}.embedding:NeighbourEmbedding")
