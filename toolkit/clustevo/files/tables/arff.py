"""Weka's ARFF. SciPy's reader takes neither strings nor letters beyond ASCII."""

import re

import attrs
import numpy as np
import pyarrow as pa

from clustevo.errors import InputError
from clustevo.files.tables.roles import CLASS_NAME
from clustevo.files.tables.sheet import Sheet

_QUOTED = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
_ATTRIBUTE = re.compile(rf"@attribute\s+({_QUOTED}|[^\s{{]+)\s*(\S.*)", re.IGNORECASE)
_CELL = re.compile(rf"(?:^|[,\t]) *({_QUOTED}|[^,\t]*) *")
_ESCAPES = {"n": "\n", "r": "\r", "t": "\t"}


def read_arff(content: bytes, source: str) -> Sheet:
    """The dense data in UTF-8 `content`."""
    stripped = (line.decode().strip() for line in content.splitlines())
    lines = ((n, line) for n, line in enumerate(stripped, 1) if line and line[0] != "%")
    names, kinds = [], []
    for number, line in lines:
        if line.lower().startswith("@data"):
            break
        if match := _ATTRIBUTE.match(line):
            names.append(_unquoted(match[1]))
            kinds.append(re.sub(r"\s", "", match[2]).lower())
        elif line.lower().startswith("@attribute"):
            raise InputError(f"{source}, line {number}: an attribute needs a name and a type.")

    rows = {}
    for number, line in lines:
        if line.startswith("{"):
            raise InputError(f"{source}, line {number}: sparse ARFF is not read. Save it dense.")
        rows[number] = _cells(line, len(names))
        if len(rows[number]) != len(names):
            raise InputError(
                f"{source}, line {number}: {len(rows[number])} values for {len(names)} "
                f"attributes: {line!r:.80}. Correct or delete that line."
            )
    columns = [pa.array([row[i] for row in rows.values()], pa.string()) for i in range(len(names))]
    sheet = Sheet.of(source, names, columns, np.array(list(rows), np.int64), (), "line")
    return attrs.evolve(
        sheet, set_aside=_not_features(dict(zip(sheet.columns, kinds, strict=True)))
    )


def _not_features(kinds: dict[str, str]) -> dict[str, str]:
    """Dates, and the class: nominal, and called so or else last and unlike any other attribute."""
    reasons = {name: "dates" for name, kind in kinds.items() if kind.startswith("date")}
    nominal = [name for name, kind in kinds.items() if kind.startswith("{")]
    classes = [name for name in nominal if CLASS_NAME.fullmatch(name)]
    *others, last = kinds
    if not classes and last in nominal and all(kinds[name] != kinds[last] for name in others):
        classes = [last] if others else []
    return reasons | dict.fromkeys(classes, "class attribute")


def _cells(line: str, width: int) -> list[str]:
    if "'" in line or '"' in line:
        return [_unquoted(cell.strip()) for cell in _CELL.findall(line)]
    line = line.partition(" %")[0].rstrip(",")
    cells = line.split(",") if "," in line or width == 1 else line.split()
    return [cell.strip() for cell in cells]


def _unquoted(cell: str) -> str:
    if not re.fullmatch(_QUOTED, cell):
        return cell
    return re.sub(r"\\(.)", lambda escape: _ESCAPES.get(escape[1], escape[1]), cell[1:-1])
