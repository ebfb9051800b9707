"""The user's data as the variables that clusters are described by."""

import functools
import re
from collections.abc import Callable, Iterator, Sequence
from typing import Any, Literal, NamedTuple, Self, TypeAlias

import attrs
import numpy as np
from scipy import sparse

from clustevo.errors import InputError
from clustevo.kit.arrays import Floats, Ints, dense, is_sparse
from clustevo.methods.fitted import Fitted
from clustevo.methods.frames import column_names, read_numbers
from clustevo.models.columns import Column
from clustevo.report.tables import (
    cells_as_text,
    feature_names,
    holds_flags,
    named_columns,
    numbered,
)

NARROW = 100
"""Up to this many columns of numbers, each is described for each cluster."""

RowNames: TypeAlias = Callable[[Ints], list[object]]
"""From positions among the fitted rows to what the user calls them."""

_LEAST_PIXELS = 64
_FEW_LEVELS = 10
_MANY_LEVELS = 1_000
_ID_NAME = re.compile(r"(^|[\W_])(?i:id|index|key)$|[a-z](Id|ID)$")


class Variable(NamedTuple):
    """A column, or a word in a column of text. `read` gives a float a row, NaN where empty.

    A date is in days, a category is a position in `levels`, and a word is 1 where it occurs.
    """

    name: str
    kind: Literal["number", "date", "category", "word"]
    feature: bool | None
    read: Callable[[], Floats]
    levels: tuple[str, ...] = ()


class Block(NamedTuple):
    """So many columns or words that each cluster is described by its most telling ones alone."""

    matrix: Any
    names: Sequence[str]
    feature: bool | None
    text_column: str | None = None

    def variables(self, positions: Ints) -> Iterator[Variable]:
        """Those columns, each made dense only when it is read."""
        matrix = self.matrix.tocsc() if is_sparse(self.matrix) else self.matrix
        for position in positions:
            read, name = functools.partial(_column_of, matrix, position), self.names[position]
            if self.text_column is None:
                yield Variable(str(name), "number", self.feature, read)
            else:
                yield Variable(self.text_column, "word", self.feature, read, (str(name),))


@attrs.define(eq=False)
class Variables:
    """Everything that is known of the fitted rows.

    Attributes
    ----------
    narrow, blocks : What describes the clusters.
    matrix : The features that are numbers, if there are enough of them to be an image.
    ids, texts : The first column that names the rows, and the first of free text.
    """

    narrow: list[Variable] = attrs.field(factory=list)
    blocks: list[Block] = attrs.field(factory=list)
    matrix: Any = None
    ids: Column | None = None
    texts: Column | None = None
    _is_wide: bool = False

    @classmethod
    def of(
        cls, model: Fitted, data: Any, extra: Any = None, names: Sequence[str] | None = None
    ) -> Self:
        """Read the arguments of `describe`."""
        self = cls()
        matrix = read_numbers(data) if column_names(data) is None else None
        if matrix is None:
            self._add_table(model, *_read_table(model, data, "data", names))
        else:
            self._add_matrix(model, matrix, names)
        if extra is not None:
            for name, column in zip(*_read_table(model, extra, "extra", None), strict=True):
                self._add(name, column, feature=False)
        return self

    @property
    def wide(self) -> Any:
        """`matrix`, if its columns are distances or too many to be in `narrow`; or None."""
        return self.matrix if self._is_wide else None

    @property
    def anonymous(self) -> bool:
        """Whether the features are many and merely numbered, as an embedding's or an image's."""
        names = (name for block in self.blocks if not block.text_column for name in block.names)
        dense_and_wide = self._is_wide and not is_sparse(self.matrix)
        return dense_and_wide and len({re.sub(r"\d+", "", name) for name in names}) <= 1

    def row_names(self, rows: Ints) -> list[object]:
        """Each of `rows` by its id, or else by its position."""
        return list(rows.tolist() if self.ids is None else cells_as_text(self.ids, rows))

    def _add_matrix(self, model: Fitted, matrix: Any, names: Sequence[str] | None) -> None:
        _check_rows(model, matrix.shape[0], "data")
        fitted = matrix.shape[1] == model.n_features_in_
        self.matrix = matrix
        if fitted and model.metric == "precomputed":
            self._is_wide = True
            return
        default = feature_names(model) if fitted else numbered(matrix.shape[1])
        names, feature = _checked_names(names, default), fitted or None
        block = Block(matrix, names, feature)
        if len(names) > NARROW:
            self._is_wide = True
            self.blocks.append(block)
        else:
            self.narrow += map(_numbers_or_flags, block.variables(np.arange(len(names))))

    def _add_table(self, model: Fitted, names: list[str], columns: list[Column]) -> None:
        fitted = feature_names(model)
        kinds = dict(zip(fitted, model.columns_.kinds, strict=True))
        roles: list[bool | None] = [None] * len(names)
        if not kinds.keys().isdisjoint(names):
            roles = [kinds.get(name, "unused") != "unused" for name in names]
        elif len(names) == len(fitted):
            roles = [kind != "unused" for kind in model.columns_.kinds]
        numeric = {i for i, role in enumerate(roles) if role and columns[i].kind == "number"}
        distances = model.metric == "precomputed" and len(numeric) == len(fitted)
        self._is_wide = distances or len(numeric) > NARROW
        if self._is_wide or len(numeric) >= _LEAST_PIXELS:
            self.matrix = np.column_stack([columns[i].values for i in sorted(numeric)])
        if self._is_wide and not distances:
            self.blocks.append(Block(self.matrix, [names[i] for i in sorted(numeric)], True))
        for i, (name, column) in enumerate(zip(names, columns, strict=True)):
            if self.wide is None or i not in numeric:
                if (
                    kinds.get(name) == "number" and column.kind == "text"
                ):  # Numbers written as text.
                    column = Column("number", column.per_level(list(map(float, column.levels))))
                self._add(name, column, roles[i])

    def _add(self, name: str, column: Column, feature: bool | None) -> None:
        values, levels = column.values, column.levels
        filled = values[~np.isnan(values)]
        if not len(filled):
            return
        if not feature and len(levels) > min(max(len(filled) / 2, _FEW_LEVELS), _MANY_LEVELS):
            if np.mean([len(level.split()) for level in levels[:_MANY_LEVELS]]) >= 3:
                self.texts = self.texts or column
                self.blocks += _words(name, column)
            elif len(levels) > len(filled) / 2:
                self.ids = self.ids or column
            else:
                self.narrow.append(Variable(name, "category", feature, lambda: values, levels))
        elif not feature and _ID_NAME.search(name) and len(np.unique(filled)) == len(values):
            self.ids = self.ids or column
        elif levels:
            self.narrow.append(Variable(name, "category", feature, lambda: values, levels))
        elif column.kind == "date":
            self.narrow.append(Variable(name, "date", feature, lambda: values))
        else:
            self.narrow.append(_numbers_or_flags(Variable(name, "number", feature, lambda: values)))


def _read_table(
    model: Fitted, table: Any, argument: str, names: Sequence[str] | None
) -> tuple[list[str], list[Column]]:
    found = list(named_columns(table))
    for _, column in found:
        _check_rows(model, len(column.values), argument)
    return list(_checked_names(names, [name for name, _ in found])), [cells for _, cells in found]


def _checked_names(names: Sequence[str] | None, default: Sequence[str]) -> Sequence[str]:
    if names is not None and len(names) != len(default):
        raise InputError(f"Got {len(names)} names for {len(default)} columns.")
    return default if names is None else list(map(str, names))


def _check_rows(model: Fitted, n_rows: int, argument: str) -> None:
    if n_rows != len(model.labels_):
        raise InputError(
            f"{argument} has {n_rows} rows, but the model was fitted on {len(model.labels_)}. "
            "Pass the fitted rows, in the same order."
        )


def _numbers_or_flags(variable: Variable) -> Variable:
    """A column of 0 and 1 is a category."""
    flags = holds_flags(variable.read())
    return variable._replace(kind="category", levels=("0", "1")) if flags else variable


def _column_of(matrix: Any, position: int) -> Floats:
    return dense(matrix[:, position : position + 1]).astype(np.float64).ravel()


def _words(name: str, column: Column) -> list[Block]:
    from sklearn.feature_extraction.text import CountVectorizer

    vectorizer = CountVectorizer(binary=True, dtype=np.float32)
    try:
        occurrences = sparse.csr_array(vectorizer.fit_transform([*column.levels, ""]))
    except ValueError:  # No text has a word of two letters.
        return []
    rows = np.nan_to_num(column.values, nan=-1).astype(np.int64)
    return [Block(occurrences[rows], vectorizer.get_feature_names_out(), False, name)]
