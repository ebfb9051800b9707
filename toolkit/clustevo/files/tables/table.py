"""The table that is clustered, and what else its file held."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import attrs
import numpy as np
import pyarrow as pa

from clustevo.errors import InputError
from clustevo.files.tables.numbers import NumberReader, category_cells
from clustevo.files.tables.roles import ROW_NAMERS, why_it_names_rows
from clustevo.files.tables.sheet import Column, Sheet
from clustevo.kit.arrays import Bools, Floats, Labels

NOT_CHOSEN = "not chosen"


@attrs.frozen(eq=False)
class Table:
    """A data file, ready to cluster.

    Attributes
    ----------
    source : The file's name.
    X : The features of the rows that are kept: an array with NaN for an empty cell, a sparse
        matrix if the file is one, or an Arrow table if some features are categories.
    features : The name of each column of `X`.
    kept : For each row of the file, whether it is in `X`.
    ids : For each row of the file, its id (an Arrow array of strings); or None.
    truth, partial_labels : A class for each row of `X`, −1 where unknown; or None.
    unused : Why each other column is not a feature.
    notes : What else the user should know about the reading.
    class_names : The text that each partial label stands for, unless they were numbers.
    others : The other columns but the id and those excluded; None if the file is a bare matrix.
    decimal : The decimal mark of `others`, if one was given.
    """

    source: str
    X: Any
    features: tuple[str, ...]
    kept: Bools
    ids: Column | None = None
    truth: Labels | None = None
    partial_labels: Labels | None = None
    unused: dict[str, str] = attrs.field(factory=dict)
    notes: tuple[str, ...] = ()
    class_names: Sequence[str] = ()
    others: Sheet | None = None
    decimal: str | None = None

    def row_names(self) -> Column:
        """What the output calls each row of the file: its id, or else its position."""
        return pa.array(np.arange(len(self.kept))) if self.ids is None else self.ids

    def kept_names(self) -> Column:
        """The name of each row of `X`."""
        return self.row_names().filter(pa.array(self.kept))

    def noting(self, *notes: str) -> "Table":
        """The table with more notes."""
        return attrs.evolve(self, notes=(*self.notes, *notes))

    def named_labels(self) -> Any:
        """The partial labels as the estimators take them: numbers, or text with None."""
        if self.partial_labels is None or not self.class_names:
            return self.partial_labels
        return np.array([*self.class_names, None], object)[self.partial_labels]

    def described(self) -> Any:
        """`X` with the other columns that may describe a cluster, as an Arrow table.

        A bare matrix is returned as it is.
        """
        if self.others is None:
            return self.X
        features = self.X.columns if isinstance(self.X, pa.Table) else self.X.T
        columns = dict(zip(self.features, features, strict=True))
        others = self.others.take(self.kept)
        numbers = self._other_numbers()
        for name, column in others.columns.items():
            reason = self.unused[name]
            if reason in (*ROW_NAMERS, "empty") or pa.types.is_nested(column.type):
                continue
            if name in numbers and reason == NOT_CHOSEN:
                columns[name] = numbers[name][self.kept]
            elif pa.types.is_timestamp(column.type) or pa.types.is_date(column.type):
                columns[name] = column
            else:
                with suppress(InputError):  # Bytes that are not text.
                    columns[name] = category_cells(others, name)
        return pa.table(columns)

    def row_numberings(self) -> dict[str, Floats]:
        """The other columns whose numbers name the rows, over all the rows of the file."""
        return {
            name: values
            for name, values in self._other_numbers().items()
            if self.unused[name] in ROW_NAMERS
            or (self.others is not None and why_it_names_rows(self.others, name, values))
        }

    def _other_numbers(self) -> dict[str, Floats]:
        if self.others is None:
            return {}
        names = [n for n in self.others.columns if self.unused[n] in (*ROW_NAMERS, NOT_CHOSEN)]
        reader, numbers = NumberReader(self.others, names, self.decimal), {}
        for name in names:
            with suppress(InputError):  # A column that is not clustered need not be clean.
                numbers[name] = reader.numbers(name)
        return numbers
