"""However a table is saved, it gives the clean file's numbers or a message that names the cause."""

import csv
import gzip
import io
import itertools
import sys

import numpy as np
import openpyxl
import pyarrow as pa
import pyarrow.parquet
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from scipy import sparse

from clustevo import InputError
from clustevo.files import source
from clustevo.files.tables.reading import read_like, read_members, read_table
from clustevo.files.tables.sheet import Layout

X = [[1.5, -20.25], [2.75, 1234.5], [0.5, 3.0], [4.0, 7.125]]
IDS = ["007", "Zoë", "=1+1", "a b"]
CLEAN = "id,x,y\n007,1.5,-20.25\nZoë,2.75,1234.5\n=1+1,0.5,3\na b,4,7.125\n"
SEMICOLONS = CLEAN.replace(",", ";")
COMMAS = SEMICOLONS.replace(".", ",")


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    def save(content):
        path = tmp_path_factory.getbasetemp() / "table"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save


def workbook(**pages):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in pages.items():
        page = book.create_sheet(name)
        for row in rows:
            page.append(row)
        for cell in (cell for row in page.iter_rows() for cell in row):
            cell.data_type = "s" if cell.data_type == "f" else cell.data_type
    content = io.BytesIO()
    book.save(content)
    return content.getvalue()


def npy(array):
    content = io.BytesIO()
    np.save(content, array)
    return content.getvalue()


def parquet(records):
    content = io.BytesIO()
    columns = {name: records[name].tolist() for name in records.dtype.names}
    pyarrow.parquet.write_table(pa.table(columns), content)
    return content.getvalue()


ROWS = [["id", "x", "y"], *([name, *row] for name, row in zip(IDS, X, strict=True))]
RECORDS = np.array(list(map(tuple, ROWS[1:])), [("id", "U4"), ("x", float), ("y", float)])
FORMS = {
    "clean": CLEAN,
    "tabs": CLEAN.replace(",", "\t"),
    "pipes": CLEAN.replace(",", "|"),
    "semicolons": SEMICOLONS,
    "decimal commas": COMMAS,
    "thousands points": COMMAS.replace("1234", "1.234"),
    "thousands spaces": COMMAS.replace("1234", "1\u00a0234"),
    "thousands commas": CLEAN.replace("1234.5", '"1,234.5"'),
    "minus sign": CLEAN.replace("-", "−"),
    "currency": CLEAN.replace("-20", "-$20").replace("1234", "$1234"),
    "per cent": CLEAN.replace("1.5", "150%"),
    "aligned": CLEAN.replace("a b", '"a b"').replace(",", "    ").replace("\n", " \n  "),
    "space after separator": CLEAN.replace("1234.5", '"1,234.5"')
    .replace(",", ", ")
    .replace(", 234", ",234"),
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "windows": CLEAN.replace("\n", "\r\n").encode("cp1252"),
    "old mac": CLEAN.replace("\n", "\r"),
    "utf-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "gzip": gzip.compress(CLEAN.encode()),
    "title": "Survey, second round\n\n" + CLEAN,
    "padded title": "Survey,,\nRows:,4,\n,,\n" + CLEAN,
    "sep line": "sep=;\n" + SEMICOLONS,
    "group names": ",Place,\n" + CLEAN,
    "empty rows": CLEAN.replace("\nZoë", "\n\n  \nZoë") + ",,\n\n",
    "remark below": CLEAN + ",,\nSource: the survey,,\n",
    "doubled carriage returns": CLEAN.replace("\n", "\r\r\n"),
    "comment": CLEAN.replace("\nZoë", "\n# checked\nZoë"),
    "trailing separator": CLEAN.replace("\n", ",\n"),
    "trailing separator in rows only": CLEAN.replace("\n", ",\n").replace("y,", "y", 1),
    "totals": CLEAN + ",,\nTotal,8.75,1224.375\n",
    "xlsx": workbook(data=ROWS),
    "xlsx with a title": workbook(data=[[], ["Survey"], [], *ROWS]),
    "xlsx after a cover": workbook(cover=[["Survey"]], data=ROWS),
    "parquet": parquet(RECORDS),
    "structured npy": npy(RECORDS),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_clean_table(saved, form):
    table = read_table(saved(FORMS[form]), id="id")
    assert (table.X.tolist(), table.features, table.ids.to_pylist()) == (X, ("x", "y"), IDS)


def named_rows(names):
    return "".join(f"{name},{x},{y}\n" for name, (x, y) in zip(names, X, strict=True))


BARE = "".join(f"{x},{y}\n" for x, y in X)
NAMELESS = {
    "no header": BARE,
    "title and no header": "Some results\n" + BARE,
    "whitespace": BARE.replace(",", " "),
    "whitespace and decimal commas": BARE.replace(",", " ").replace(".", ","),
    "semicolons and decimal commas": BARE.replace(",", ";").replace(".", ","),
    "savetxt header": "# x y\n" + BARE.replace(",", " "),
    "numbered columns": "0,1\n" + BARE,
    "data frame index": ",0,1\n" + named_rows(range(4)),
    "years": "place,2019,2020\n" + named_rows(IDS),
    "R row names": ("x,y\n" + named_rows("abcd")).replace(",", " "),
    "npy": npy(np.array(X, ">f4", order="F")),
    "arff": "% note\n@RELATION r\n@attribute x real\n@attribute y numeric\n@attribute c {1,2}\n"
    "@data\n" + BARE.replace("\n", ",1\n"),
}


@pytest.mark.parametrize("form", NAMELESS)
def test_forms_without_ids(saved, form):
    assert read_table(saved(NAMELESS[form])).X.tolist() == X


def test_standard_input(monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(FORMS["parquet"])))
    assert read_table("-").X.tolist() == X


def test_a_sparse_matrix_stays_sparse(tmp_path):
    sparse.save_npz(tmp_path / "X.npz", sparse.coo_array(X))
    assert read_table(tmp_path / "X.npz").X.toarray().tolist() == X


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (CLEAN.replace("2.75", "2.7o"), "line 3, column 'x': '2.7o' is not a number"),
        ("Title\n\n" + CLEAN.replace("\n=1+1,0.5", "\n\n=1+1,O"), "line 7, column 'x': 'O'"),
        (CLEAN.replace("1.5", "about"), "line 2, column 'x': 'about'"),
        (BARE.replace("-20.25", "oops"), "line 1, column 'column2': 'oops'"),
        (workbook(data=[[], *ROWS, ["e", "x1", 2]]), "line 7, column 'x': 'x1'"),
        (CLEAN.replace("2.75", "inf"), "line 3, column 'x': 'inf' is not a finite"),
        (CLEAN.replace("-20.25", "(20.25)"), r"'\(20.25\)' is not a number"),
        (CLEAN.replace("y\n", "y\n,cm,kg\n"), "line 2, column 'x': 'cm'.*units"),
        (CLEAN.replace("2.75", ""), "line 3, column 'x'.*--missing drop.*--missing impute"),
        (CLEAN.replace("1.5", "N/A"), "empty cells: line 2, column 'x'"),
        (BARE.replace("-20.25", ""), "empty cells: line 1"),
        (CLEAN.replace("2.75,", ""), "line 3: 2 cells where the table has 3"),
        ('x,note\n1,a\n5,"b\n3,c\n', "line 3: a quote is never closed"),
        ("x;y\n1,234;5\n2,500;7\n", "'1,234' may have a decimal comma"),
        ("x\n1,5\n2,25\n", "one column with decimal commas"),
        ("x,y\n1.5 mm,2\n3 mm,4\n", "line 2, column 'x': '1.5 mm' has a unit"),
        (CLEAN.replace("y\n", "y\n,-,-\n"), "line 2 holds only dashes"),
        ("", "is empty"),
        ("x,y\n", "no rows"),
        ("a,b\nann,2024-01-01\nbob,2024-01-01\n", "no column of numbers or categories"),
        ("x;y\n1.200;5\n950;7\n4.500;6\n", "line 2, column 'x': '1.200' may have a decimal point"),
        ("x\ty\n1.200\t5\n950\t7\n", "'1.200' may have a decimal point"),
        ("0,1\n" + "4,7\n" * 20, "--header-line 1 or --header-line 0"),
        ('n,x\n"a\nb\r\nc",1\n\nd,2\ne,3\nf,oops\n', "line 8, column 'x'"),
        ('n,x\n"a\nb",1\nd,2\ne\n', "line 5: 1 cells"),
        ("x,y\n1,#DIV/0!\n5,#DIV/0!\n3,4\n", "line 2, column 'y': '#DIV/0!' is a formula's error"),
        (CLEAN.encode("utf-16-le"), "--encoding"),
        (FORMS["gzip"][:-9], "Cannot read"),
        (FORMS["xlsx"][:300], "as a workbook"),
        (FORMS["parquet"][:-9], "as Parquet"),
        (npy(np.array([{}])), "as .npy"),
        (npy(np.zeros((2, 2, 2))), "rows and columns"),
    ],
    ids=lambda value: value[:24] if isinstance(value, str) else "binary",
)
def test_the_message_names_the_cause(saved, content, cause):
    with pytest.raises(InputError, match=cause):
        read_table(saved(content))


@pytest.mark.parametrize(
    ("content", "layout", "expected"),
    [
        ("x;y\n1,234;5\n2,500;7\n", Layout(decimal=","), [[1.234, 5], [2.5, 7]]),
        ("x;y\n1,234;5\n2,500;7\n", Layout(decimal="."), [[1234, 5], [2500, 7]]),
        ("x;y\n1.234;5,5\n2.500;7\n", Layout(), [[1234, 5.5], [2500, 7]]),
        ("x\n1,5\n2,25\n", Layout(separator=";"), [[1.5], [2.25]]),
        ("3,9\n1,5\n7,2\n", Layout(header_line=1), [[1, 5], [7, 2]]),
        ("0,1\n1.5,5\n", Layout(header_line=0), [[0, 1], [1.5, 5]]),
        ("0,1\n1,5\n7,2\n", Layout(), [[0, 1], [1, 5], [7, 2]]),
        ("1.5 2.5\t3\n4.5 6\t8\n", Layout(), [[1.5, 2.5, 3], [4.5, 6, 8]]),
        ("site 5\t1.5\t3\nsite 9\t4.5\t8\n", Layout(), [[1.5, 3], [4.5, 8]]),
        ("0\n1\n2\n3\n", Layout(), [[0], [1], [2], [3]]),
        (CLEAN.encode("utf-16-le"), Layout(encoding="utf-16-le"), X),
        (workbook(one=ROWS, two=[["z"], [5], [9]]), Layout(sheet="two"), [[5], [9]]),
        ("x;y\n1.200;5\n950;7\n", Layout(decimal=","), [[1200, 5], [950, 7]]),
        ("x;y\n1.200;5\n950;7.5\n", Layout(), [[1.2, 5], [950, 7.5]]),
        ("x;y\n1.200;5\n1.950.000;7\n", Layout(), [[1200, 5], [1_950_000, 7]]),
        ("x\ty\n1.200\t5\n950.000\t7\n", Layout(), [[1.2, 5], [950, 7]]),
        ("0,1,2\n4,9,1\n7,2,2\n", Layout(), [[4, 9, 1], [7, 2, 2]]),
        ("0\n4.0\n7.5\n", Layout(), [[4], [7.5]]),
        ("2 4 3\n1.5 2 3 4\n5 6 7 8\n", Layout(), [[1.5, 2, 3, 4], [5, 6, 7, 8]]),
        ("12 2\n" + "3 4\n" * 12, Layout(), [[3, 4]] * 12),
        ("a,b\nTrue,1.5\nFALSE,2\n", Layout(), [[1, 1.5], [0, 2]]),
        (CLEAN.encode("utf-8-sig"), Layout(encoding="utf-8-sig"), X),
        (CLEAN.encode("utf-16"), Layout(encoding="utf-16"), X),
        ("firm,x\nShell,3\nBP,4\nTotal,9\n", Layout(), [[3], [4], [9]]),
    ],
    ids=itertools.count(),
)
def test_close_calls(saved, content, layout, expected):
    assert read_table(saved(content), layout=layout).X.tolist() == expected


WIDE = """n,Patient ID,zip,VisitDate,name,x,y,blank,kind
1,40,00501,45293,a,1.5,9,,p
2,17,10001,45300,b,2.5,3,,
3,23,02134,45100,c,0.5,4,,q
"""


def test_only_measurements_are_features(saved):
    table = read_table(saved(WIDE))
    assert table.features == ("x", "y")
    assert table.unused == {
        "n": "row counter",
        "Patient ID": "identifier",
        "zip": "codes with leading zeros",
        "VisitDate": "dates",
        "name": "text",
        "blank": "empty",
        "kind": "text",
    }


def test_columns_are_chosen_by_name(saved):
    path = saved(WIDE)
    assert read_table(path, columns=["Y,n"]).X.tolist() == [[9, 1], [3, 2], [4, 3]]
    assert read_table(path, exclude=["y"]).features == ("x",)
    table = read_table(path, truth="y", partial_labels="kind")
    assert (table.features, table.truth.tolist()) == (("x",), [0, 1, 2])
    assert table.partial_labels.tolist() == [0, -1, 1]
    with pytest.raises(InputError, match="Did you mean 'name'"):
        read_table(path, id="nmae")
    with pytest.raises(InputError, match="'name' holds text"):
        read_table(path, columns=["name"])


def test_two_spellings_of_a_class_are_refused(saved):
    with pytest.raises(InputError, match="'red' is almost 'Red'"):
        read_table(saved("x,c\n1,Red\n5,red\n"), partial_labels="c")


def test_empty_cells_are_dropped_or_imputed(saved):
    path = saved("x,y\n1,10\n,20\n4,NaN\n9,70\n")
    dropped = read_table(path, missing="drop")
    assert (dropped.X.tolist(), dropped.kept.tolist()) == ([[1, 10], [9, 70]], [1, 0, 0, 1])
    assert read_table(path, missing="impute").X.tolist() == [[1, 10], [4, 20], [4, 20], [9, 70]]


def test_new_rows_follow_the_earlier_columns_and_medians(saved):
    path = saved("y,other,x\n1,5,\n2,7,\n3,6,8\n")
    table = read_like(path, ["x", "y"], np.array([50.0, 60.0]), missing="impute")
    assert table.X.tolist() == [[50, 1], [50, 2], [8, 3]]


def test_members_may_be_text_or_absent(saved):
    table = read_members(saved("row,p,q\n0,a,1\n1,a,\n2,b,2.0\n3,NA,2\n4,b,-1\n"))
    assert table.X.T.tolist() == [[0, 0, 1, -1, 1], [0, -1, 1, 1, -1]]
    with pytest.raises(InputError, match="line 3, column 'q': '#REF!' is a formula's error"):
        read_members(saved("p,q\n1,1\n1,#REF!\n2,2\n"))


def test_the_size_limit_counts_unpacked_bytes(saved, monkeypatch):
    monkeypatch.setattr(source, "MAX_BYTES", 1000)
    with pytest.raises(InputError, match="limit"):
        read_table(saved(gzip.compress(b"1,2\n" * 1000)))


def test_line_numbers_hold_across_blocks(saved):
    with pytest.raises(InputError, match="line 200003, column 'y': 'x'"):
        read_table(saved("x,y\n  \n" + "1.5,2.5\n" * 200_000 + "3,x\n"))


NAMES = st.text(
    st.characters(exclude_categories=["C", "Z"]) | st.sampled_from(' ,;"\n'), max_size=6
)


@settings(max_examples=120)
@given(
    numbers=arrays(float, array_shapes(min_dims=2, max_dims=2), elements=st.floats(-1e12, 1e12)),
    dialect=st.sampled_from([",.", ";.", ";,", "\t.", "\t,", "|.", ",,"]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
    line_end=st.sampled_from(["\n", "\r\n"]),
    title=st.sampled_from(["", "Results of the trial\n\n"]),
    data=st.data(),
)
def test_what_is_written_is_read(saved, numbers, dialect, encoding, line_end, title, data):
    ids = [f"r{data.draw(NAMES)}." for _ in numbers]
    features = [f"f{column}" for column in range(numbers.shape[1])]
    text = io.StringIO()
    writer = csv.writer(text, delimiter=dialect[0], lineterminator=line_end)
    writer.writerow(["id", *features])
    for name, row in zip(ids, numbers, strict=True):
        writer.writerow([name, *(f"{value:.17e}".replace(".", dialect[1]) for value in row)])
    path = saved((title + text.getvalue()).encode(encoding))
    table = read_table(path, id="id", columns=features)
    assert (table.X.tolist(), table.ids.to_pylist()) == (numbers.tolist(), ids)


PIECES = [*'01.,;\t "\n\r-e%$#', "x", "NA", "é", "\0", "1,5", "2.5", "Total", "\n1,2\n"]


@settings(max_examples=300)
@given(st.lists(st.sampled_from(PIECES), max_size=30).map("".join) | st.binary(max_size=30))
def test_any_file_gives_finite_numbers_or_a_message(saved, content):
    try:
        table = read_table(saved(content), missing="impute")
    except InputError:
        return
    assert table.X.size
    assert np.isfinite(table.X).all()
