"""Comparing methods over data sets and seeds. `clustevo.compare` takes and gives these types."""

from clustevo.studies.design import Dataset, RandomPairs, Trial
from clustevo.studies.estimates import Estimate
from clustevo.studies.ranks import Difference, Ranks
from clustevo.studies.results import Study

__all__ = ["Dataset", "Difference", "Estimate", "RandomPairs", "Ranks", "Study", "Trial"]
