"""How far each algorithm was trusted, and why."""

import attrs

from clustevo.values.tags import tagged


@tagged("Rank")
@attrs.frozen
class Rank:
    """One algorithm's share of the vote, and the evidence that it rests on, part by part."""

    clusterer: str
    weight: float
    parts: dict[str, float]
