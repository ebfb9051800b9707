"""Files as pandas, polars, Weka and spreadsheets write them."""

import csv
import io
import os

import numpy as np
import openpyxl
import pyarrow as pa
import pyarrow.parquet
import pytest
import xlsxwriter
from hypothesis import given, settings
from hypothesis import strategies as st

from clustevo import InputError
from clustevo.files.tables.cells import write_csv
from clustevo.files.tables.reading import read_like, read_table
from clustevo.files.tables.results import row_columns

NAN = np.nan


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return tmp_path_factory.mktemp("exports") / "table"


@pytest.fixture
def read(path):
    def read(content, **options):
        if isinstance(content, pa.Table):
            pyarrow.parquet.write_table(content, path)
        else:
            path.write_bytes(content.encode())
        return read_table(path, **options)

    return read


def by_csv(columns, path, separator=","):
    with path.open("w", newline="", encoding="utf-8") as file:
        rows = zip(*columns.values(), strict=True)
        csv.writer(file, delimiter=separator).writerows([list(columns), *rows])


def frame(library, columns):
    return pytest.importorskip(library).DataFrame(columns)


WRITERS = {
    "csv": by_csv,
    "csv, tabs": lambda c, path: by_csv(c, path, "\t"),
    "pandas": lambda c, path: frame("pandas", c).to_csv(path, index=False, lineterminator="\r\n"),
    "pandas, index": lambda c, path: frame("pandas", c).to_csv(path, lineterminator="\r\n"),
    "pandas, parquet": lambda c, path: frame("pandas", c).to_parquet(path, index=True),
    "polars": lambda c, path: frame("polars", c).write_csv(path),
    "polars, parquet": lambda c, path: frame("polars", c).write_parquet(path),
}
IDS = st.text(st.sampled_from([*"aZé07 ,;|'\t\"\r\n#."]), max_size=8) | st.just('Smith, "Jo"')
CELLS = st.none() | st.floats(-1e9, 1e9) | st.integers(-999, 999).map(float)


@st.composite
def tables(draw):
    """Any cell may be empty, but for those of the last row."""
    n_rows, n_columns = draw(st.integers(1, 7)), draw(st.integers(1, 3))
    cells = st.lists(CELLS, min_size=n_rows, max_size=n_rows)
    columns = {name: [*draw(cells), 0.5] for name in "xyz"[:n_columns]}
    ids = st.lists(IDS, min_size=n_rows + 1, max_size=n_rows + 1)
    return {"name": draw(ids), **columns} if draw(st.booleans()) else columns


@pytest.mark.parametrize("writer", WRITERS)
@settings(max_examples=50)
@given(columns=tables())
def test_a_written_table_reads_back_with_its_rows_ids_and_values(path, writer, columns):
    WRITERS[writer](columns, path)
    ids = columns.pop("name", None)
    table = read_table(path, id=ids and "name", missing="keep")
    assert table.features == tuple(columns)
    np.testing.assert_array_equal(table.X.T, np.array(list(columns.values()), float))
    assert (table.ids and table.ids.to_pylist()) == ids


@settings(max_examples=100)
@given(tables(), st.sampled_from(["keep", "drop", "impute"]), st.sampled_from(["csv", "csv, tabs"]))
def test_the_output_has_one_row_for_each_input_row(path, columns, missing, writer):
    WRITERS[writer](columns, path)
    table = read_table(path, id="name" if "name" in columns else None, missing=missing)
    output = io.BytesIO()
    write_csv(row_columns(table, x=table.X[:, 0]), output)
    _, *rows = csv.reader(io.StringIO(output.getvalue().decode(), newline=""))
    assert [name for name, _ in rows] == columns.get("name", list(map(str, range(len(rows)))))
    for (_, cell), x in zip(rows, columns["x"], strict=True):
        assert not cell or x is None or float(cell) == pytest.approx(x, abs=1e-4)


@pytest.mark.parametrize("text", ["a,b\n1.5,2\n,\n3.5,7\n", "a\n1.5\n\n3.5\n", 'a\n1.5\n""\n3.5\n'])
def test_a_row_of_empty_cells_keeps_its_place(read, text):
    assert read(text, missing="drop").kept.tolist() == [True, False, True]
    assert "line 3" in read(text, missing="keep").notes[0]


def test_a_filtered_frames_index_is_no_feature(read):
    assert read(",x,y\n3,1.5,2\n17,2,3\n3,4,1\n").unused == {"column1": "row index"}
    assert read("Unnamed: 0,x\n3,1.5\n17,2\n").features == ("x",)
    assert read(",p,q\n3,a,b\n17,a,b\n").features == ("p", "q")
    stored = pa.table({"x": [1.5, 2], "visit": [3, 17]})
    stored = stored.replace_schema_metadata({"pandas": '{"index_columns": ["visit"]}'})
    assert read(stored).unused == {"visit": "row index"}


LARGE = np.random.default_rng(0).integers(10**4, 10**7, 40).repeat([2] + [1] * 39)


@pytest.mark.parametrize(
    ("name", "values", "is_feature"),
    [
        *((name, LARGE, False) for name in ("IDNumber", "Sample code number", "account_no", "")),
        ("store_id", LARGE % 5, False),
        ("card", LARGE + 4 * 10**11, False),
        *((name, LARGE, True) for name in ("income", "amount_paid", "number_of_views")),
        ("account_balance", LARGE, True),
        ("copy_number", LARGE % 5, True),
    ],
)
def test_identifiers_are_told_from_large_amounts(read, name, values, is_feature):
    rows = "".join(f"{value},{value % 7}.5\n" for value in values)
    table = read(f"{name},x\n{rows}" if name else rows)
    assert list(table.unused.values()) == ([] if is_feature else ["identifier"])


def test_parquet_has_large_ids_times_and_booleans(read):
    times = pa.array([1, 2], pa.timestamp("ns"))
    table = read(pa.table({"n": [12345678901.0, 2.5], "t": times, "b": [True, False]}), id="n")
    assert (table.ids.to_pylist(), table.X.tolist()) == (["12345678901", "2.5"], [[1], [0]])
    assert table.unused == {"n": "id", "t": "dates"}


def test_arff_has_numbered_levels_strings_dates_and_accents(read):
    text = """@relation r
        @attribute 'the name' string
        @attribute level {0,1,2,3}
        @attribute seen date "yyyyMMdd"
        @attribute drink {café, tea}
        @attribute y {1,2}
        @data
        'O\\'Neil, Jo',3,20240101,café,1
        % remark
        "b", ?, 20240102, 'tea', 2
    """
    table = read(text, id="the name", categories=["drink"], missing="keep")
    assert table.ids.to_pylist() == ["O'Neil, Jo", "b"]
    np.testing.assert_array_equal(table.X["level"], [3, NAN])
    assert table.X["drink"].to_pylist() == ["café", "tea"]
    assert table.unused == {"the name": "id", "seen": "dates", "y": "class attribute"}
    with pytest.raises(InputError, match="line 10: 4 values for 5"):
        read(text.replace(", 2\n", "\n"))


def by_openpyxl(rows, path):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    book.save(path)


def by_xlsxwriter(rows, path):
    with xlsxwriter.Workbook(path) as book:
        page = book.add_worksheet()
        for number, row in enumerate(rows):
            page.write_row(number, 0, row)


@pytest.mark.parametrize(
    ("write", "cell", "cause"),
    [
        (by_openpyxl, "#DIV/0!", "'#DIV/0!' is a formula's error"),
        (by_openpyxl, "=A2*2", "the formula has no stored value"),
        (by_xlsxwriter, "=A2*2", "the formula has no stored value"),
    ],
)
def test_a_cell_without_a_value_is_never_imputed(path, write, cell, cause):
    write([["x", "y"], [1.5, 4], [2.5, cell], [0.5, cell], [7, cell]], path)
    with pytest.raises(InputError, match=f"line 3, column 'y': {cause}"):
        read_table(path, missing="impute")
    assert read_table(path, exclude=["y"]).X.tolist() == [[1.5], [2.5], [0.5], [7]]


def test_a_formula_with_a_stored_value_is_a_number(path):
    with xlsxwriter.Workbook(path) as book:
        page = book.add_worksheet()
        page.write_column(0, 0, ["x", 1.5])
        page.write_formula(2, 0, "=A2*0", None, 0)
        page.write_formula(3, 0, "=A2*2", None, 3)
    assert read_table(path).X.tolist() == [[1.5], [0], [3]]


MIXED = "name,x,colour,size,secret\nann,1.5,red,1,a\nbob,2,,2,a\ncy,4,red,1,b\ndi,3,blue,2,b\n"


def test_text_is_a_feature_when_asked_for_or_when_there_are_no_numbers(read):
    assert read(MIXED).features == ("x", "size")
    assert read(MIXED, categories=["all"], missing="keep").features[1:] == (
        "colour",
        "size",
        "secret",
    )
    assert read(MIXED, exclude=["x,size,secret"], missing="drop").features == ("colour",)
    table = read(MIXED, columns=["x"], categories=["size,colour"], missing="keep")
    assert table.X.to_pydict() == {
        "x": [1.5, 2, 4, 3],
        "size": ["1", "2", "1", "2"],
        "colour": ["red", None, "red", "blue"],
    }


def test_new_rows_have_the_earlier_categories(path):
    path.write_text("SIZE,x\n2.0,1\n7,3\n")
    table = read_like(path, ["x", "size"], kinds=["number", "category"])
    assert table.X.to_pydict() == {"x": [1, 3], "size": ["2", "7"]}


def test_the_description_gets_no_id_and_nothing_excluded(read):
    table = read(MIXED, id="name", columns=["x"], exclude=["secret"])
    assert table.described().to_pydict() == {
        "x": [1.5, 2, 4, 3],
        "colour": ["red", None, "red", "blue"],
        "size": [1, 2, 1, 2],
    }


def test_partial_labels_keep_their_numbers_or_their_text(read):
    text = "x,n,t\n1.5,2,b\n2,,\n4,0,a\n"
    assert read(text, partial_labels="n").named_labels().tolist() == [2, -1, 0]
    assert read(text, partial_labels="t", exclude=["n"]).named_labels().tolist() == ["b", None, "a"]


def test_a_float32_matrix_is_mapped_and_stays_float32(tmp_path):
    X = np.random.default_rng(0).random((9, 3), np.float32)
    np.save(tmp_path / "X.npy", X)
    mapped = read_table(tmp_path / "X.npy").X
    assert (type(mapped), mapped.dtype, mapped.tolist()) == (np.memmap, np.float32, X.tolist())
    X[:, 0], X[4, 1] = range(9), NAN
    np.save(tmp_path / "gaps.npy", X)
    table = read_table(tmp_path / "gaps.npy", missing="drop")
    assert (table.X.dtype, table.X.shape) == (np.float32, (8, 2))


def test_a_file_name_need_not_be_utf8(tmp_path):
    path = tmp_path / os.fsdecode(b"caf\xe9.csv")
    path.write_text("x\n1.5\n")
    assert read_table(path).source.endswith("caf?.csv")
