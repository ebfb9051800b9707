"""Lasting ids: numbering a fit's clusters to match an earlier model's."""

import hashlib
from typing import Any, NamedTuple, Self

import numpy as np
from scipy.optimize import linear_sum_assignment

from clustevo.errors import InputError
from clustevo.kit.arrays import Bools, Ints, Labels, dense
from clustevo.methods.fitted import Fitted
from clustevo.values.alignment import Alignment

FAR = 3.0
"""Above this outlier score, a row lies far from everything that was fitted."""

_SHARED = 0.25  # To inherit an id, this share of the earlier or the present cluster must be common.
_DIGESTED_CELLS = 1 << 13


class Reference(NamedTuple):
    """Where an earlier model puts the rows that are being fitted."""

    labels: Labels
    far: Bools
    ids: Ints
    next_id: int

    @classmethod
    def of(cls, align_to: object, X: Any, n_rows: int, data_digest: str) -> Self:
        """Read `fit`'s argument. Call this before fitting, as a model may be aligned to itself.

        Parameters
        ----------
        align_to : A fitted estimator; the earlier id of each row, −1 for none; or a `Reference`.
        X : The data, as the user gave it.
        n_rows, data_digest : The number of its rows, and its `digest`.
        """
        if isinstance(align_to, cls):
            return align_to
        far, next_id = np.zeros(n_rows, bool), 0
        if isinstance(align_to, Fitted):
            labels, known = align_to.labels_, _ids_of(align_to)
            next_id = align_to.alignment_.next_id if align_to.alignment_ else 0
            # On its own rows, a model's labels heed the hints, which `predict` does not.
            if align_to.data_digest_ != data_digest:
                labels, far = _placed(align_to, X)
            labels = known[labels]
        else:
            labels = known = _checked_ids(align_to, n_rows)
        ids = np.unique(known[known >= 0])
        return cls(labels, far, ids, max(next_id, int(ids[-1]) + 1))


def digest(data: Any) -> str:
    """A digest of an array's or CSR matrix's shape and of evenly spaced rows, to know it again."""
    n_rows, n_columns = data.shape
    rows = dense(data[:: min(1 + n_rows * n_columns // _DIGESTED_CELLS, n_rows)])
    cells = rows.astype(np.float64) + 0.0  # Adding zero turns -0.0 into 0.0.
    return f"{n_rows}x{n_columns}:{hashlib.sha256(cells.tobytes()).hexdigest()[:32]}"


def align(labels: Labels, reference: Reference) -> tuple[Ints, Alignment]:
    """Give each cluster the earlier id that leaves the most rows with theirs.

    A cluster with no counterpart gets an id that was never used, so the ids may have gaps.

    Parameters
    ----------
    labels : The new partition, numbered from 0 without gaps.
    reference : The earlier one.

    Returns
    -------
    ids : The lasting id of each cluster of `labels`.
    alignment : What changed.

    Examples
    --------
    >>> earlier = Reference.of([1, 1, 1, 0, 0, 0], None, 6, "")
    >>> ids, alignment = align(np.array([0, 0, 0, 1, 1, 2]), earlier)
    >>> ids.tolist(), alignment.split, alignment.moved.tolist()
    ([1, 0, 2], {0: (0, 2)}, [5])
    """
    known = reference.labels >= 0
    placed = known & ~reference.far
    earlier, sizes = np.searchsorted(reference.ids, reference.labels), np.bincount(labels)
    shape = len(reference.ids), len(sizes)
    overlap, counts = (_contingency(earlier[rows], labels[rows], shape) for rows in (known, placed))
    related = overlap >= _SHARED * np.minimum.outer(overlap.sum(axis=1), sizes)
    # Far rows only break ties: a large new group must not take the id of the nearest old one.
    gains = related * (counts + overlap / (len(labels) + 1))
    givers, heirs = linear_sum_assignment(gains, maximize=True)
    matched = gains[givers, heirs] > 0

    ids = np.full(len(sizes), -1)
    ids[heirs[matched]] = reference.ids[givers[matched]]
    n_new = int((ids < 0).sum())
    ids[ids < 0] = reference.next_id + np.arange(n_new)
    order = np.argsort(ids)
    return ids, Alignment(
        before=reference.ids,
        after=ids[order],
        counts=counts[:, order],
        unplaced=(sizes - counts.sum(axis=0))[order],
        moved=np.flatnonzero(placed & (ids[labels] != reference.labels)),
        next_id=reference.next_id + n_new,
    )


def order_by_id(ids: Ints) -> Ints:
    """An order of the clusters in which each stands at its id, if that is below their number.

    >>> order_by_id(np.array([3, 0, 2])).tolist()
    [1, 0, 2]
    """
    order, fits = np.full(len(ids), -1), ids < len(ids)
    order[ids[fits]] = np.flatnonzero(fits)
    order[order < 0] = np.argsort(ids)[fits.sum() :]
    return order


def _ids_of(earlier: Fitted) -> Ints:
    names = np.asarray(earlier.cluster_names_)
    return names.astype(np.int64) if names.dtype.kind in "iu" else np.arange(len(names))


def _placed(earlier: Fitted, X: Any) -> tuple[Labels, Bools]:
    try:
        return earlier.predict(X), earlier.outlier_score(X) > FAR
    except InputError as error:
        raise InputError(
            f"The model to align to cannot place these rows. {error} "
            "If they are the rows that it was fitted on, align to its labels_."
        ) from error


def _checked_ids(given: object, n_rows: int) -> Labels:
    ids = np.asarray(given)
    if ids.ndim != 1:
        raise InputError(
            "align_to must be a fitted clustevo estimator (clustevo.load reads a saved run), "
            f"or an earlier id for each row, not {given!r:.80}."
        )
    if len(ids) != n_rows or ids.dtype.kind not in "iu":
        raise InputError(
            f"align_to needs a whole number for each of the {n_rows} rows, −1 where there is "
            f"none, not {len(ids)} of type {ids.dtype}."
        )
    if ids.max() < 0:
        raise InputError("align_to gives no row an earlier id.")
    return ids.astype(np.int64)


def _contingency(first: Labels, second: Labels, shape: tuple[int, int]) -> Ints:
    return np.bincount(first * shape[1] + second, minlength=shape[0] * shape[1]).reshape(shape)
