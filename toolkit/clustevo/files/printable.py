"""Showing text from a user's file on a terminal or in a picture."""

import re

_CONTROLS = re.compile(
    r"[\0-\t\v-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"
)


def printable(text: str) -> str:
    r"""`text` with its control characters spelled out, so that they are shown and not obeyed.

    >>> print(printable("\x1b[31m[red]"))
    \x1b[31m[red]
    """
    return _CONTROLS.sub(lambda control: ascii(control[0])[1:-1], text)
