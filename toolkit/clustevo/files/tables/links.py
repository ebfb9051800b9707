"""The words for a must-link and a cannot-link, and pairs written as JSON."""

import json
import re
from collections import Counter
from typing import Any

import numpy as np
import pyarrow as pa

from clustevo.errors import InputError
from clustevo.files.source import reading
from clustevo.files.tables.sheet import Sheet

MUST, CANNOT, UNANSWERED = "must", "cannot", "unanswered"

# Compared in lower case, without spaces, hyphens, underscores and apostrophes.
_WORDS = {
    MUST: "must mustlink ml sml same together similar yes y true",
    CANNOT: "cannot cannotlink cant cantlink mustnot mustnotlink cl scl different apart dissimilar "
    "no n false",
    UNANSWERED: "? dontknow donotknow idontknow unknown unsure notsure skip skipped na n/a nan",
}
_MEANINGS = {word: meaning for meaning, words in _WORDS.items() for word in words.split()}
_NUMBERS = {"1": MUST, "-1": CANNOT, "0": CANNOT}
_JSON_FORM = '{"ml": [[0, 1]], "cl": [[0, 2]]}'


def plain(word: str) -> str:
    return re.sub(r"[\s_'’.-]", "", word).casefold()


def link_of(cell: str) -> str | None:
    """MUST, CANNOT or UNANSWERED; None for a cell that means none of them."""
    word = plain(cell)
    return _NUMBERS.get(cell.lstrip("+")) or (_MEANINGS.get(word) if word else UNANSWERED)


def json_sheet(content: bytes, source: str) -> Sheet:
    """Lists of pairs by their link. `sml_proba` holds the weights of `sml`, as PCCC writes them."""

    def without_repeats(items: list[tuple[str, Any]]) -> dict[str, Any]:
        for key, count in Counter(key for key, _ in items).items():
            if count > 1:
                raise InputError(f"{source} has the key {key!r} twice. Join their lists.")
        return dict(items)

    with reading(source, "JSON"):
        document = json.loads(content, object_pairs_hook=without_repeats)
    if not isinstance(document, dict):
        raise InputError(f"{source} must look like {_JSON_FORM}.")
    rows = []
    for key in sorted(key for key in document if link_of(key) in (MUST, CANNOT)):
        pairs, weights = document.pop(key), document.pop(f"{key}_proba", None)
        if not isinstance(pairs, list):
            raise InputError(f"{source} must look like {_JSON_FORM}.")
        weights = [1] * len(pairs) if weights is None else weights
        if not isinstance(weights, list) or len(weights) != len(pairs):
            raise InputError(f"{source}: '{key}_proba' needs a number for each pair in {key!r}.")
        for pair, weight in zip(pairs, weights, strict=True):
            if not (isinstance(pair, list) and len(pair) == 2):
                raise InputError(f"{source}: {pair!r:.80} in {key!r} is not a pair of rows.")
            rows.append([str(pair[0]), str(pair[1]), key, str(weight)])
    for key, value in document.items():
        if value and isinstance(value, list | dict):
            raise InputError(
                f"{source} has the unknown key {key!r:.80}. It must look like {_JSON_FORM}, "
                "perhaps with sml, sml_proba, scl and scl_proba."
            )
    notes = [f"The key {key!r:.80} is not used." for key in document]
    columns = [pa.array([row[index] for row in rows], pa.string()) for index in range(4)]
    names = ["a", "b", "link", "weight"]
    return Sheet.of(source, names, columns, np.arange(len(rows)) + 1, notes, "pair")
