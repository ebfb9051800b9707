"""Active clustering: suggest pairs, get their answers, and fit again."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, TypeVar

import attrs
import numpy as np

from clustevo.errors import InputError
from clustevo.methods.alignment import digest
from clustevo.methods.base import ClusteringEstimator, in_rounds
from clustevo.methods.inputs import check_positive
from clustevo.methods.table import fit_table
from clustevo.values.constraints import Constraints

Model = TypeVar("Model", bound=ClusteringEstimator)

ROUND_SIZE = 10
_HINTS = {"must_link", "cannot_link", "partial_labels", "pair_weights"}


class Answer(NamedTuple):
    """Whether two rows belong together; `same` is None for "don't know"."""

    first: int
    second: int
    same: bool | None
    weight: float = 1.0


def ask(
    model: Model,
    X: Any,
    answer: Callable[[int, int], bool | None],
    n_questions: int,
    *,
    round_size: int = ROUND_SIZE,
    **fit_arguments: Any,
) -> Model:
    """Fit `model`, then ask about the pairs that it suggests, and fit again after each round.

    `RobustClustering` keeps the work that no hint changes, so a round is quicker than a `fit`.

    Parameters
    ----------
    model : A `RobustClustering` or `ConstrainedClustering`. If it was fitted on `X`, it keeps its
        hints, unless `fit_arguments` gives others. So a second call goes on from the first.
    X : The data, as for `fit`.
    answer : Takes two row numbers, from 0. Returns True if the rows belong together, False if they
        do not, and None if it does not know. If it raises, the model is still fitted with every
        answer so far.
    n_questions : How often to call `answer`, unless the pairs run out first.
    round_size : The questions between two fits.
    fit_arguments : Passed to `fit`, such as `partial_labels` or `sample_weight`.

    Returns
    -------
    `model` itself, fitted. Its `constraints_` hold the answers.

    Examples
    --------
    >>> from sklearn.datasets import make_blobs
    >>> from clustevo import RobustClustering
    >>> X, blob = make_blobs(200, centers=[[0, 0], [0, 9], [9, 0], [9, 9]], random_state=0)
    >>> side = blob // 2
    >>> model = ask(RobustClustering(2, random_state=0), X, lambda a, b: side[a] == side[b], 20)
    >>> len(set(zip(model.labels_, side)))
    2
    """
    if not isinstance(model, ClusteringEstimator):
        raise InputError(f"ask needs a RobustClustering or a ConstrainedClustering, not {model!r}.")
    if not callable(answer):
        raise InputError(f"answer must be a function of two row numbers, not {answer!r}.")
    check_positive("n_questions", n_questions, least=0)
    check_positive("round_size", round_size)
    estimator: Any = model
    if _HINTS.isdisjoint(fit_arguments) and _was_fitted_on(estimator, X):
        fit_arguments |= _as_arguments(estimator.constraints_)
    answers: list[Answer] = []
    with in_rounds(model):
        given: Constraints = estimator.fit(X, **fit_arguments).constraints_
        while pairs := new_questions(model, answers, min(round_size, n_questions - len(answers))):
            n_earlier = len(answers)
            try:
                for pair in pairs:
                    answers.append(Answer(*pair, _checked(answer(*pair), pair)))
            finally:
                if any(each.same is not None for each in answers[n_earlier:]):
                    hints = _as_arguments(with_answers(given, answers))
                    estimator.fit(X, **fit_arguments | hints)
    return model


def new_questions(
    model: ClusteringEstimator, answers: Sequence[Answer], n: int
) -> list[tuple[int, int]]:
    """Up to `n` suggested pairs, but none that was answered with "don't know"."""
    if n == 0:
        return []
    unknown = {frozenset(each[:2]) for each in answers if each.same is None}
    pairs = map(tuple, model.suggest(n + len(unknown)).tolist())
    return [pair for pair in pairs if frozenset(pair) not in unknown][:n]


def with_answers(given: Constraints, answers: Sequence[Answer]) -> Constraints:
    """`given` and the answers that are known, must-links first."""
    known = np.array([each for each in answers if each.same is not None], float).reshape(-1, 4)
    must = np.append(given.must, known[:, 2] > 0)
    pairs, weights = np.vstack([given.pairs, known[:, :2]]), np.append(given.weights, known[:, 3])
    order = np.argsort(~must, kind="stable")
    return attrs.evolve(given, pairs=pairs[order], must=must[order], weights=weights[order])


def _as_arguments(hints: Constraints) -> dict[str, Any]:
    return {
        "must_link": hints.pairs[hints.must],
        "cannot_link": hints.pairs[~hints.must],
        "pair_weights": hints.weights,
        "partial_labels": hints.named_labels(),
        "pairs_by": "position",
    }


def _was_fitted_on(model: Any, X: Any) -> bool:
    if not model.__sklearn_is_fitted__() or not model.constraints_:
        return False
    return bool(model.data_digest_ == digest(fit_table(X, model.metric)[0].X))


def _checked(returned: Any, pair: tuple[int, int]) -> bool | None:
    if returned is None:
        return None
    if isinstance(returned, int | np.bool_ | np.integer) and returned in (0, 1):
        return bool(returned)
    raise InputError(f"answer{pair} must return True, False or None, not {returned!r}.")
