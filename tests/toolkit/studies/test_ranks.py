import math

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from scipy import stats

from clustevo import InputError
from clustevo.studies import Study

# Random scores of four methods on twelve data sets. The expected p-values are those of
# scikit-posthocs 0.20: posthoc_wilcoxon(p_adjust="holm") and posthoc_nemenyi_friedman.
SCORES = np.array([
    [620, 610, 559, 577], [867, 825, 768, 766], [462, 422, 437, 407], [769, 768, 788, 760],
    [553, 524, 550, 417], [588, 643, 554, 535], [786, 716, 740, 718], [552, 541, 522, 472],
    [661, 638, 596, 557], [425, 405, 345, 285], [792, 719, 728, 639], [691, 628, 545, 558],
]) / 1000  # fmt: skip
HOLM = [0.0322265625, 0.005859375, 0.0029296875, 0.10986328125, 0.0048828125, 0.0146484375]
NEMENYI_FIRST_AND_THIRD = 0.022956481312530475


def study(scores, names="abcd", measure="ari", block="dataset"):
    constant = {"dataset": "only", "seed": 0, "failed": False}
    return Study(
        [
            constant | {block: row, "method": names[column], measure: score}
            for (row, column), score in np.ndenumerate(np.asarray(scores, float))
        ]
    )


@pytest.fixture(scope="module")
def ranks():
    return study(SCORES[:, ::-1], "dcba").ranks("ari")


def test_the_tests_agree_with_scikit_posthocs(ranks):
    assert [pair.p_holm for pair in ranks.differences] == pytest.approx(HOLM)
    assert ranks.friedman == pytest.approx((24.3, 2.1624482e-05))
    at_the_limit = study(SCORES).ranks(alpha=NEMENYI_FIRST_AND_THIRD)
    assert at_the_limit.critical_difference == pytest.approx(ranks[2]["rank"] - ranks[0]["rank"])


def test_one_row_a_method_best_first(ranks):
    frame = pd.DataFrame(ranks)
    assert frame.method.tolist() == list("abcd")
    assert frame["rank"].tolist() == pytest.approx(stats.rankdata(-SCORES, axis=1).mean(axis=0))
    assert frame["mean"].tolist() == pytest.approx(SCORES.mean(axis=0))
    assert frame.loc[1, ["wins", "ties", "losses"]].tolist() == [1, 0, 11]


def test_differences_have_the_paired_t_interval(ranks):
    pair, interval = ranks.differences[0], stats.ttest_rel(*SCORES.T[:2]).confidence_interval()
    assert (pair.low, pair.high) == pytest.approx(interval)


def test_a_bar_joins_only_the_methods_that_do_not_differ(ranks):
    assert ranks.groups == [("b", "c")]
    assert study(SCORES).ranks(alpha=0.01).groups == [("a", "b"), ("b", "c"), ("c", "d")]
    [bar] = (line for line in ranks.plot(Figure().add_subplot()).lines if line.get_lw() > 2)
    assert list(bar.get_xdata()) == [ranks[1]["rank"], ranks[2]["rank"]]


def test_a_cost_ranks_the_other_way_and_no_value_ranks_last():
    ranks = study([[1, 2, math.nan], [1, math.nan, math.nan]], measure="seconds").ranks("seconds")
    assert [(row["method"], row["rank"]) for row in ranks] == [("a", 1), ("b", 2.25), ("c", 2.75)]
    assert ranks.differences[2][5:8] == (1, 1, 0)


def test_rounding_errors_are_ties():
    ranks = study([[0.3, 0.1 + 0.2, 0.3]] * 8).ranks()
    assert (ranks.friedman.p, ranks.groups, ranks[1]["ties"]) == (1, [("a", "b", "c")], 8)


def test_one_data_set_is_ranked_by_seed_and_too_few_blocks_are_pointed_out():
    few, enough = (study(SCORES[:n, ::3], block="seed").ranks() for n in (5, 6))
    assert "at least 6 seeds" in few.conclusion()
    assert "correction: 1 of 1." in enough.conclusion()


def test_names_stay_text():
    ranks = study(SCORES[:3], ["[x](y) *z*", r"\input{a}", "50% & a_b|c", "<b>"]).ranks()
    assert all(text in ranks.table() for text in (r"\[x\](y) \*z\*", r"a_b\|c", r"\<b>"))
    escaped = (r"{[}x{]}", r"\textbackslash{}input\{a\}", r"50\% \& a\_b\textbar{}c")
    assert all(text in ranks.latex() for text in escaped)


@pytest.mark.parametrize(
    ("given", "measure", "message"),
    [
        (study(SCORES), "arj", "Did you mean 'ari'"),
        (study(SCORES, measure="mine"), "mine", "higher_is_better"),
        (study(SCORES[:, :1]), "ari", "two methods"),
    ],
)
def test_what_cannot_be_ranked_is_named(given, measure, message):
    with pytest.raises(InputError, match=message):
        given.ranks(measure)
