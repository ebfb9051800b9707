"""How a fitted estimator shows itself in a notebook."""

import html
from typing import Any

import numpy as np
from sklearn.utils import estimator_html_repr

from clustevo.methods.fitted import Fitted
from clustevo.methods.verdict import measured_stability, verdict_on
from clustevo.methods.wording import percent

_LISTED_CLUSTERS = 20


class ShowsVerdict:
    """Shows the verdict and a table of the clusters, or before `fit` scikit-learn's diagram."""

    def _repr_html_(self) -> str:
        return _summary(self) if isinstance(self, Fitted) else str(estimator_html_repr(self))

    def _repr_mimebundle_(self, **_: Any) -> dict[str, str]:
        return {"text/plain": repr(self), "text/html": self._repr_html_()}


def _summary(model: Fitted) -> str:
    headline, *sentences = verdict_on(model).lines()
    sizes = np.bincount(model.labels_)
    columns = {
        "cluster": list(map(str, model.cluster_names_)),
        "rows": [f"{size:,}" for size in sizes],
        "confidence": list(map(percent, np.bincount(model.labels_, model.confidence_) / sizes)),
    }
    if (stability := measured_stability(model)) is not None:
        columns["stability"] = [f"{score:.2f}" for score in stability]
    largest = np.sort(np.argsort(-sizes, kind="stable")[:_LISTED_CLUSTERS])
    rows = (_each("td", [cells[cluster] for cells in columns.values()]) for cluster in largest)
    note = f"These are the {len(largest)} largest. " * (len(largest) < len(sizes))
    # Without these classes, a notebook would typeset text between dollar signs.
    return (
        '<div class="tex2jax_ignore mathjax_ignore">'
        f"<p><b>{html.escape(headline)}</b></p><ul>{_each('li', sentences)}</ul>"
        f"<table><tr>{_each('th', list(columns))}</tr><tr>{'</tr><tr>'.join(rows)}</tr></table>"
        f"<p>{note}<code>clustevo.describe(model, data)</code> says what each cluster is.</p></div>"
    )


def _each(tag: str, texts: list[str]) -> str:
    return "".join(f"<{tag}>{html.escape(text)}</{tag}>" for text in texts)
