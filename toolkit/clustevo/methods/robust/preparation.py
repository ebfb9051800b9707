"""The work that comes before the members, and what a fit with more hints can keep of another."""

from typing import NamedTuple, Self

import numpy as np
from numpy.random import Generator

from clustevo.methods.data import Data
from clustevo.methods.progress import Progress
from clustevo.methods.representations import Represented
from clustevo.methods.robust.config import RobustConfig
from clustevo.methods.robust.contraction import RowGraph, use_every_row
from clustevo.methods.robust.hints import WITH_CONSTRAINTS
from clustevo.methods.robust.representatives import represent_rows
from clustevo.methods.robust.scoring import ScoredEnsemble
from clustevo.methods.robust.structure import structure_of
from clustevo.models.constraint_likelihood import ConstraintLikelihood
from clustevo.values.constraints import Constraints


class Prepared(NamedTuple):
    """What the members are made from, and those that are made already.

    Attributes
    ----------
    representations : The representative rows in each representation.
    graph : The graph of all rows, if they are many and wide.
    seed : Of every copy and every run.
    structure : The margin of the test for structure.
    scan, scored : The members that are known, as scored for choosing k and for the vote.
    """

    representations: dict[str, Represented]
    graph: RowGraph | None
    seed: int
    structure: float
    scan: ScoredEnsemble
    scored: ScoredEnsemble

    def keeping(self, scan: ScoredEnsemble, scored: ScoredEnsemble) -> Self:
        """With a fit's members added to the known ones."""
        earlier = self.scored
        scored = ScoredEnsemble(earlier.members | scored.members, earlier.parts | scored.parts, {})
        return self._replace(scan=scan, scored=scored)

    def under(self, data: Data) -> Self | None:
        """For the same data with other hints; None if they name rows that it does not represent."""
        rows = next(iter(self.representations.values())).sample.rows
        if not np.isin(data.constraints.named_rows(), rows).all():
            return None
        hints = data.constraints.take(rows, len(data))
        representations = {
            name: each._replace(sample=each.sample.with_constraints(hints))
            for name, each in self.representations.items()
        }
        scan, scored = _judged_anew(self.scan, hints), _judged_anew(self.scored, hints)
        return self._replace(representations=representations, scan=scan, scored=scored)


def prepare(data: Data, config: RobustConfig, rng: Generator, report: Progress) -> Prepared:
    """Draw and represent the rows, and test them for structure."""
    representations = represent_rows(data, config, rng)
    representations, graph = use_every_row(
        data, representations, config.max_rows, config.n_jobs, rng, report
    )
    seed, nothing = int(rng.integers(2**63)), ScoredEnsemble({}, {}, {})
    structure = structure_of(data, representations, seed)
    return Prepared(representations, graph, seed, structure, nothing, nothing)


def _judged_anew(scored: ScoredEnsemble, hints: Constraints) -> ScoredEnsemble:
    """Without the members that used the earlier hints. The totals are left to be summed again."""
    members = {s: runs for s, runs in scored.members.items() if s.clusterer not in WITH_CONSTRAINTS}
    parts = {source: dict(scored.parts[source]) for source in members}
    if members:
        partitions = np.array([runs.labels for runs in members.values()])
        ratios = ConstraintLikelihood.of(hints).log_ratios(partitions)
        for found, ratio in zip(parts.values(), ratios.tolist(), strict=True):
            found["constraints"] = ratio
    return ScoredEnsemble(members, parts, {})
