"""The built-in consensus functions."""

from clustevo import Register, hookimpl


@hookimpl
def register_consensus_functions(register: Register) -> None:
    pass
