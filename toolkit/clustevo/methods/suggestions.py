"""The pairs most worth asking about next."""

import itertools
from collections.abc import Iterator
from numbers import Integral

import numpy as np
from scipy.special import entr

from clustevo.errors import InputError
from clustevo.kit.arrays import Floats, Ints
from clustevo.values.constraints import Constraints


def suggest_pairs(probabilities: Floats, constraints: Constraints, n: int) -> Ints:
    """`n` pairs of rows whose answers are not known yet, or all that are left. Best first.

    Each joins a doubtful row to a sure row of its likeliest cluster, so that the answer places it.

    >>> chances = np.array([[0.99, 0.01], [0.6, 0.4], [0.1, 0.9], [0.01, 0.99]])
    >>> suggest_pairs(chances, Constraints(), 2).tolist()
    [[1, 0], [2, 3]]
    """
    if not isinstance(n, Integral) or isinstance(n, bool) or n < 0:
        raise InputError(f"The number of pairs must be an integer of at least 0, not {n!r}.")
    n_rows = len(probabilities)
    asked = set((np.sort(constraints.pairs, axis=1) @ [n_rows, 1]).tolist())
    labelled = np.zeros(n_rows, bool)
    labelled[constraints.labelled_rows()[0]] = True
    doubt = entr(probabilities).sum(axis=1)
    doubtful = np.argsort(-doubt, kind="stable")
    surest = doubtful[::-1]
    homes = probabilities.argmax(axis=1)[surest]
    anchors = [surest[homes == cluster] for cluster in range(probabilities.shape[1])]

    def questions(row: int) -> Iterator[tuple[int, int]]:
        """New pairs for `row`: with the surest row of each likely cluster, then the next surest."""
        likeliest = np.argsort(-probabilities[row], kind="stable")
        for partners in itertools.zip_longest(*(anchors[cluster] for cluster in likeliest)):
            for partner in partners:
                if partner is not None and partner != row:
                    key = int(min(row, partner) * n_rows + max(row, partner))
                    if key not in asked:
                        asked.add(key)
                        yield row, partner

    # Two labelled rows need no question, so every new pair has a row without a label.
    open_rows = (questions(row) for row in doubtful[~labelled[doubtful]])
    return np.array(list(itertools.islice(_in_turn(open_rows), n)), np.int64).reshape(-1, 2)


def _in_turn(sources: Iterator[Iterator[tuple[int, int]]]) -> Iterator[tuple[int, int]]:
    """One pair from each source, again and again, until all have run dry."""
    while True:
        alive = []
        for source in sources:
            if (pair := next(source, None)) is not None:
                alive.append(source)
                yield pair
        if not alive:
            return
        sources = iter(alive)
