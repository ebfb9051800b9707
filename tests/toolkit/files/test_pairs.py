import json
import re

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from clustevo import InputError
from clustevo.files.tables.pairs import read_every_pair, read_pairs
from clustevo.files.tables.reading import read_table
from clustevo.files.tables.table import Table


def table_of(ids=None, kept=(True,) * 4):
    X = np.zeros((sum(kept), 1))
    return Table("data", X, ("x",), np.array(kept), ids and pa.array(ids))


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    def read(text, table=None):
        path = tmp_path_factory.getbasetemp() / "pairs"
        path.write_bytes(text.encode())
        return read_pairs(path, table or table_of()).constraints

    return read


def triples(hints):
    return [(*pair, must) for pair, must in zip(hints.pairs.tolist(), hints.must, strict=True)]


def lines(pattern, must, cannot, header=""):
    return lambda pairs: (
        header + "".join(pattern.format(a, b, must if m else cannot) + "\n" for a, b, m in pairs)
    )


FORMS = [
    lines("{},{},{}", "must", "cannot", "a,b,link\n"),
    lines("{};{};{}", "Must-Link", "cannot_link"),
    lines("{2}\t{1}\t{0}", "same", "different", "type\tb\ta\n"),
    lines("{},{},{}", "1", "0", "one,other,same\n"),
    lines("{},{},{}", "TRUE", "FALSE", "My hints\n\ni,j,link\n"),
    lines("{},{},{}", "1", "-1", "0,1,2\n"),
    lines("7,{},{},{}", "must", "cannot", ",p,q,answer\n"),
    lines("{2} {0} {1}", "ML", "CL"),
    lines("{} {} {}", "1", "-1"),
    lines("{}\t{}\t{}", "1.0", "-1.0"),
    lambda pairs: json.dumps(
        {"cl": [p[:2] for p in pairs if not p[2]], "ml": [p[:2] for p in pairs if p[2]], "sml": []}
    ),
]
ROW = st.integers(0, 3)
PAIRS = st.lists(st.tuples(ROW, ROW, st.booleans()).filter(lambda p: p[0] != p[1]), min_size=1)


@settings(max_examples=300)
@given(PAIRS, st.sampled_from(FORMS), st.sampled_from([None, ["p", "007", "7", "é"], [*"wxyz"]]))
def test_every_form_gives_the_pairs_with_must_links_first(read, pairs, form, ids):
    named = [(ids[a], ids[b], must) for a, b, must in pairs] if ids else pairs
    assert triples(read(form(named), table_of(ids))) == sorted(pairs, key=lambda p: not p[2])


def test_weights_follow_their_pairs(read):
    hints = read("a;b;link;weight\n0;1;cannot;0,5\n1;2;must;2\n2;3;must;\n")
    assert hints.weights.tolist() == [2, 1, 0.5]


def test_soft_pairs_are_weighted(read):
    soft = {"sml": [[1, 2]], "scl": [[2, 3]], "sml_proba": [0.9], "scl_proba": [0.6]}
    hints = read(json.dumps({"ml": [[0, 1]], "cl": [], **soft}))
    assert triples(hints) == [(0, 1, True), (1, 2, True), (2, 3, False)]
    assert hints.weights.tolist() == [1, 0.9, 0.6]


ANSWERS = {"must": True, "different": False, "": None, "?": None, "Don't know": None, "mst": None}


@settings(max_examples=150)
@given(
    pairs=st.lists(st.tuples(ROW, ROW, st.sampled_from([*ANSWERS])), min_size=1, max_size=8),
    header=st.sampled_from([[], ["a,b,link"], ["one,other,answer"]]),
    separator=st.sampled_from(",;\t"),
    ids=st.sampled_from([None, [*"wxyz"]]),
    kept=st.sampled_from([(True,) * 4, (True, False, True, True)]),
)
def test_every_pair_is_used_or_named(tmp_path_factory, pairs, header, separator, ids, kept):
    names, path = ids or range(4), tmp_path_factory.getbasetemp() / "pairs"
    text = "\n".join([*header, *(f"{names[a]},{names[b]},{link}" for a, b, link in pairs)])
    path.write_text(text.replace(",", separator) + "\n")
    lines = dict(enumerate(pairs, len(header) + 1))
    wrong = [
        n for n, (a, b, link) in lines.items() if link == "mst" or (a, link) == (b, "different")
    ]
    if wrong:
        with pytest.raises(InputError, match=rf"line ({'|'.join(map(str, wrong))}),"):
            read_pairs(path, table_of(ids, kept))
        return
    hints, notes = read_pairs(path, table_of(ids, kept))
    named = re.findall(r"\d+", " ".join(note.partition(", on line")[2] for note in notes))
    rest = [(a, b, ANSWERS[link]) for n, (a, b, link) in lines.items() if str(n) not in named]
    rows = np.flatnonzero(kept)
    assert sorted((rows[a], rows[b], must) for a, b, must in triples(hints)) == sorted(rest)
    assert len(rest) == sum(kept[a] and kept[b] and ANSWERS[w] is not None for a, b, w in pairs)


@pytest.mark.parametrize("options", [{}, {"columns": ["x"]}])
def test_pairs_that_fit_a_column_of_ids_and_positions_alike_are_refused(read, tmp_path, options):
    data = tmp_path / "data.csv"
    data.write_text("id,x\n1,0.5\n2,7\n3,2\n4,1\n")
    with pytest.raises(InputError, match=r"--id 'id'.*--exclude 'id'"):
        read("ML 1 2\n", read_table(data, **options))
    assert triples(read("ML 0 2\n", read_table(data, **options))) == [(0, 2, True)]
    assert triples(read("ML 1 2\n", read_table(data, id="id"))) == [(0, 1, True)]
    assert triples(read("ML 1 2\n", read_table(data, exclude=["id"]))) == [(1, 2, True)]


def test_our_own_answers_are_positions_even_beside_a_column_of_ids(tmp_path):
    (tmp_path / "data.csv").write_text("id,x\n1,0.5\n2,7\n3,2\n")
    (tmp_path / "answers.csv").write_text("a,b,link\n1,2,must\n")
    rows, _, _ = read_every_pair(tmp_path / "answers.csv", read_table(tmp_path / "data.csv"))
    assert rows.tolist() == [[1, 2]]


def test_odd_ids_are_usable(read):
    ids = ['Smith, "Jo"', "a\rb", "12345678901", " z"]
    text = 'a,b,link\n"Smith, ""Jo""","a\rb",must\n12345678901.0,z,must\n1.2345678901e+10, z,no\n'
    assert triples(read(text, table_of(ids))) == [(0, 1, True), (2, 3, True), (2, 3, False)]


def test_ids_win_over_positions(read):
    assert triples(read("ML 1 2\n", table_of([*"4321"]))) == [(3, 2, True)]
    assert triples(read("ML 1 2\n", table_of([*"wxyz"]))) == [(1, 2, True)]


def test_ids_that_were_defused_on_output_are_found(read):
    assert triples(read("'=1+1,x,must\n", table_of(["w", "x", "=1+1", "z"]))) == [(2, 1, True)]


def test_pairs_skip_dropped_rows(read):
    table = table_of(kept=(True, False, True, True))
    assert triples(read("ML 0 1\nCL 0 3\n", table)) == [(0, 2, False)]


@pytest.mark.parametrize("text", ["", "a,b,link\n", '{"ml": [], "cl": []}'])
def test_a_file_may_hold_no_pairs(read, text):
    assert len(read(text)) == 0


@pytest.mark.parametrize(
    ("text", "ids", "cause"),
    [
        ("ML 0 1\nML 0 4\n", None, "line 2.*'4' is not a row of data"),
        ("ML -1 1\n", None, "'-1' is not a row"),
        ("ML 0 1.5\n", None, "'1.5' is not a row"),
        ("ML w x\n", None, "give --id"),
        ("ML w 1\n", [*"wxyz"], "'1' is not an id"),
        ("ML w x\n", [*"wxxz"], "'x' names several rows"),
        ("0,1,must\n1,2,maybe\n", None, "line 2.*'maybe' is neither"),
        ("w,x,mst\nx,y,must\nw,y,cannot\n", [*"wxyz"], "line 1.*'mst' is neither"),
        ('{"ml": [[0, 1]], "canot": [[0, 2]]}', None, "unknown key 'canot'"),
        ('{"ml": [[0, 1]], "ml": [[0, 2]]}', None, "'ml' twice"),
        ('{"sml": [[0, 1]], "sml_proba": []}', None, "a number for each pair"),
        ("0 1 1\n1 2 0\n2 3 -1\n", None, "'0' is unclear"),
        ("CL 2 2\n", None, "apart from itself"),
        ("0,1\n2,3\n", None, "2 columns"),
        ("0,1,must,-2\n", None, "negative weight"),
        ('{"ml": [[0, 1, 2]]}', None, "not a pair"),
        ("[[0, 1]]", None, "must look like"),
        ('{"ml": [[0, 1],]}', None, "as JSON"),
    ],
)
def test_the_message_names_the_cause(read, text, ids, cause):
    with pytest.raises(InputError, match=cause):
        read(text, table_of(ids))
