"""What a column is good for: a feature, a name for the rows, or hints."""

import re
from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from clustevo.files.tables.numbers import NumberReader, category_cells, label_codes
from clustevo.files.tables.sheet import ROW_INDEX, Column, Sheet
from clustevo.kit.arrays import ABSENT, Floats, Labels

CLASS_NAME = re.compile(r"class|label|target|cluster|truth", re.IGNORECASE)
ROW_NAMERS = (ROW_INDEX, "row counter", "identifier")
"""The reasons to leave out a column that say that it names the rows."""

_THINGS = "customer|client|user|member|patient|subject|employee|student|account|order|invoice"
# These match a name as `_words` spells it.
_INDEX_NAME = re.compile(r"unnamed 0( \d+)?|index level \d+")
_ID_NAME = re.compile(rf"(.* )?id( number| no| nr)?|id .*|idnumber|({_THINGS}|sample|item|row)id")
_COUNTER_NAME = re.compile(r"index|idx|level 0|row( ?(number|nr|no|names?))?|no|nr|obs|")
_NUMBER_NAME = re.compile(
    rf"(.* )?(number|no|nr|num|key|code|pk|ref|serial|acct|phone|ssn|isbn|ean|sku|mrn)|{_THINGS}"
    r"|.*(nummer|phone|barcode)"
)
_DATE_NAME = re.compile(r"\b(date\d*|birthdate|dob|created|updated)\b|datum\b")
_DATE = r"^(\d{4}-\d\d-\d\d|\d\d?[./]\d\d?[./]\d{2,4})\b"
_NEARLY_ALL = 0.9


def why_no_feature(sheet: Sheet, name: str, values: Floats) -> str | None:
    """The reason to leave out a column of numbers by default, if there is one."""
    if np.isnan(values).all():
        return "empty"
    if len(sheet.columns) > 1 and (reason := why_it_names_rows(sheet, name, values)):
        return reason
    if _DATE_NAME.search(_words(name)) and _is_serial_date(values):
        return "dates"
    return "codes with leading zeros" if _is_code(sheet.columns[name], values) else None


def why_no_category(sheet: Sheet, name: str) -> str | None:
    """The reason to leave out a column that is not numbers, when categories are wanted."""
    kind = sheet.columns[name].type
    if pa.types.is_temporal(kind):
        return "dates"
    if not (kind == pa.string() or pa.types.is_dictionary(kind)):
        return "neither numbers nor text"
    cells = sheet.text(name)
    cells = cells.filter(pc.not_equal(cells, ""))
    if pc.all(pc.match_substring_regex(cells, _DATE)).as_py():
        return "dates"
    return "nearly every row differs" if len(cells.unique()) > _NEARLY_ALL * len(cells) else None


def why_it_names_rows(sheet: Sheet, name: str, values: Floats) -> str | None:
    """One of ROW_NAMERS, if the column's whole numbers tell rows apart and measure nothing."""
    words = _words(name) if sheet.has_header else None
    if words is not None and _INDEX_NAME.fullmatch(words):
        return ROW_INDEX
    if (values[:100] % 1 > 0).any():
        return None
    values = values[~np.isnan(values)]
    if len(values) < 3 or (values != np.trunc(values)).any():
        return None
    if (np.diff(values) == 1).all():
        return "row counter"
    if words is not None and _ID_NAME.fullmatch(words):
        return "identifier"
    # Incomes and populations are large, whole and distinct too, so that alone is not enough.
    least, most = values.min(), values.max()
    if words is not None and _COUNTER_NAME.fullmatch(words):
        likely = True
    elif words is not None and _NUMBER_NAME.fullmatch(words):
        likely = most >= 1_000
    else:
        one_length = least >= 1e7 and int(np.log10(least)) == int(np.log10(most))
        leads = words is None and name == "column1" and np.median(values) >= 1e5
        not_round = (values % 10).any()
        likely = bool((one_length or leads) and not_round) and _stands_alone(sheet, name, most)
    distinct = likely and len(np.unique(values)) >= _NEARLY_ALL * len(values)
    return "identifier" if distinct else None


def _stands_alone(sheet: Sheet, name: str, size: float) -> bool:
    """Whether the columns beside this one hold far smaller numbers, as no coordinate's would."""
    names = list(sheet.columns)
    position = names.index(name)
    beside = [other for other in names[max(position - 1, 0) : position + 2] if other != name]
    reader = NumberReader(sheet, beside, ".")
    read = filter(None, map(reader.read, beside))
    return not any((np.abs(numbers.values) > size / 20).any() for numbers in read)


def _words(name: str) -> str:
    """`name` in lower case, with a space between its words: "IDNumber" is "id number"."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])|[\W_]+", " ", name)
    return " ".join(spaced.lower().split()) or ("" if name == "#" else name)


def _is_serial_date(values: Floats) -> bool:
    """Whether a spreadsheet would show every value as a day from 1927 to 2119."""
    return bool(np.nanmin(values) > 10_000 and np.nanmax(values) < 80_000)


def _is_code(column: Column, values: Floats) -> bool:
    """Whether the cells are digits of one length, padded with zeros like "007"."""
    given = ~np.isnan(values)
    if column.type != pa.string() or not column[int(given.argmax())].as_py().isdigit():
        return False
    cells = column.filter(pa.array(given))
    shortest, longest = pc.min_max(pc.utf8_length(cells)).as_py().values()
    padded = shortest == longest > 1 and np.nanmin(values) < 10.0 ** min(longest - 1, 99)
    return bool(padded and pc.all(pc.utf8_is_digit(cells)).as_py())


def class_hints(sheet: Sheet, name: str) -> tuple[Labels, Sequence[str]]:
    """A column of partial labels, and the name of each; or no names, if they are numbers.

    Two spellings of one class would be kept apart, so they fail.
    """
    cells = category_cells(sheet, name, ["-1"])
    if pc.all(pc.match_substring_regex(cells, r"^(0|[1-9]\d{0,8})$")).as_py():
        return np.asarray(cells.cast(pa.int64()).fill_null(ABSENT)), ()
    codes, classes = label_codes(sheet, name), cells.drop_null().unique().to_pylist()
    spellings: dict[str, str] = {}
    for code, spelling in enumerate(classes):
        if (earlier := spellings.setdefault(spelling.casefold().rstrip("."), spelling)) != spelling:
            complaint = f"is almost {earlier!r}. Spell them alike, or clearly differently."
            raise sheet.cell_error(int((codes == code).argmax()), name, complaint)
    return codes, classes
