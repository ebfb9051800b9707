import json

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from clustevo import InputError
from clustevo.files.tables.pairs import read_pairs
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
        ("a,b,link\n0,1,\n", None, "line 2, column 'link': '' is neither"),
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
