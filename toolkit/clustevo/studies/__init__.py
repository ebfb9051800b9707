"""Comparing methods over data sets and seeds. `clustevo.compare` takes and gives these types."""

from clustevo.studies.design import Dataset, RandomPairs, Trial
from clustevo.studies.results import Estimate, Study

__all__ = ["Dataset", "Estimate", "RandomPairs", "Study", "Trial"]
