"""Tables in Markdown and LaTeX, in which names stay text."""

import re
from collections.abc import Sequence

# An underscore within a word has no meaning in Markdown.
_MARKDOWN = re.compile(r"[\\|`*\[\]<&~$]|(?<![^\W_])_|_(?![^\W_])")
_LATEX = str.maketrans(
    {special: f"\\{special}" for special in "&%$#_{}"}
    | {special: f"{{{special}}}" for special in "[]*`"}  # After \\, these would be its options.
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "±": r"$\pm$",
    }
)


def markdown_table(lines: Sequence[Sequence[object]]) -> str:
    """A header and rows, aligned so that they also read well on a terminal."""
    cells = [[_MARKDOWN.sub(r"\\\g<0>", _one_line(cell)) for cell in line] for line in lines]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    cells.insert(1, ["-" * width for width in widths])
    return "\n".join(f"| {' | '.join(map(str.ljust, line, widths))} |" for line in cells)


def latex_table(lines: Sequence[Sequence[object]], n_names: int = 1) -> str:
    """A header and rows as a `tabular` for booktabs. The first `n_names` columns align left."""
    header, *rows = (" & ".join(map(_latex, line)) + r" \\" for line in lines)
    columns = "l" * n_names + "r" * (len(lines[0]) - n_names)
    body = [r"\toprule", header, r"\midrule", *rows, r"\bottomrule"]
    return "\n".join([rf"\begin{{tabular}}{{{columns}}}", *body, r"\end{tabular}"])


def _latex(cell: object) -> str:
    return re.sub("-(?=-)", "-{}", _one_line(cell).translate(_LATEX))


def _one_line(cell: object) -> str:
    text = str(cell)
    return text if text.isprintable() else repr(text)
