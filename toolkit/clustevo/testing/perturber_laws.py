"""What every perturber must do."""

from collections import Counter
from functools import partial

import attrs
import numpy as np
from hypothesis import strategies as st

from clustevo.registry.guards import GuardedPerturber
from clustevo.testing import strategies
from clustevo.testing.law import Law, require, require_repeatable, require_unchanged
from clustevo.values.sample import Sample


@attrs.frozen(eq=False)
class Example:
    sample: Sample
    seed: int

    def perturbed(self, perturber: GuardedPerturber) -> Sample:
        return perturber.perturb(self.sample, np.random.default_rng(self.seed))


def _from_earlier_step(sample: Sample) -> Sample:
    """As within a chain, where row numbers are no longer positions."""
    return attrs.evolve(sample, rows=sample.rows + 1)


_examples = st.builds(Example, strategies.samples(2).map(_from_earlier_step), strategies.seeds)


def inputs_unchanged(perturber: GuardedPerturber, example: Example) -> None:
    """The sample is left as it was."""
    require_unchanged(example, partial(example.perturbed, perturber))


def valid_sample(perturber: GuardedPerturber, example: Example) -> None:
    """The copy is a finite Sample, of rows that were given."""
    example.perturbed(perturber)


def same_seed(perturber: GuardedPerturber, example: Example) -> None:
    """The same seed gives the same copy."""
    require_repeatable(partial(example.perturbed, perturber))


def rows_tracked(perturber: GuardedPerturber, example: Example) -> None:
    """Rows that are only reordered or drawn keep their row numbers."""
    given, copy = example.sample, example.perturbed(perturber)
    if set(map(tuple, copy.X)) <= set(map(tuple, given.X)):
        claimed = given.X[np.searchsorted(given.rows, copy.rows)]
        require(
            np.array_equal(copy.X, claimed),
            f"It gave {copy.X.tolist()} as rows {copy.rows.tolist()}. Use sample.take.",
        )


def constraints_follow_rows(perturber: GuardedPerturber, example: Example) -> None:
    """The copy has exactly the pairs of the rows that it keeps."""
    copy = example.perturbed(perturber)
    kept = set(copy.rows.tolist())
    due = [link for link in _links(example.sample) if kept.issuperset(link[1:])]
    found = _links(copy)
    require(Counter(found) == Counter(due), f"It has the pairs {found}, not {due}.")


def _links(sample: Sample) -> list[tuple[object, ...]]:
    ends = np.sort(sample.rows[sample.constraints.pairs]).tolist()
    marks = np.where(sample.constraints.must, "must", "cannot").tolist()
    return [(mark, *pair) for mark, pair in zip(marks, ends, strict=True)]


_law = partial(Law, "perturber")

LAWS = (
    _law("inputs-unchanged", _examples, inputs_unchanged),
    _law("valid-sample", _examples, valid_sample),
    _law("same-seed", _examples, same_seed),
    _law("rows-tracked", _examples, rows_tracked),
    _law("constraints-follow-rows", _examples, constraints_follow_rows),
)
