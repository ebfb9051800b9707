import re

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from scipy import sparse, stats

from clustevo import ClustevoWarning, ConstrainedClustering, InputError, describe
from clustevo.report.strata import Strata


def customers(n_rows=300):
    rng, kind = np.random.default_rng(0), np.arange(n_rows) % 3
    return pd.DataFrame(
        {
            "customer_id": rng.permutation(n_rows) + 1000 * kind * n_rows,
            "age": rng.normal(25 + 20 * kind, 3).round(),
            "spend": rng.normal(np.array([20_000, 60_000, 30_000])[kind], 6_000),
            "year": rng.integers(2007, 2009, n_rows) + 5 * (kind == 2),
            "plan": np.where((kind == 1) ^ (rng.random(n_rows) < 0.1), "gold", "basic"),
            "joined": np.datetime64("2020-01-01", "s") + np.timedelta64(400, "D") * kind,
            "rating": np.where(kind == 0, np.nan, rng.integers(1, 6, n_rows)),
        }
    )


def fitted(data, k=3, labels=None, **settings):
    model = ConstrainedClustering(k, random_state=0, **settings).fit(data)
    if labels is not None:
        model.labels_ = np.asarray(labels, np.int64)
    return model


def meets(rule, frame):
    """The rule as a reader would apply it."""
    query = re.sub(r"(\w+) (is at least \S+) but", r"\1 \2 and \1 is", rule).replace(",", "")
    return frame.eval(query.replace("is at least", ">=").replace("is below", "<"))


FRAME = customers()
FEATURES = FRAME[["age", "spend"]]


@pytest.fixture(scope="module")
def model():
    return fitted(FEATURES)


@pytest.fixture(scope="module")
def traits(model):
    return pd.DataFrame(describe(model, FRAME))


def test_numbers_are_those_of_a_group_by(model, traits):
    spend = traits[traits.column == "spend"].sort_values("cluster")
    groups = FRAME.spend.groupby(model.labels_)
    assert spend["median"].tolist() == pytest.approx(groups.median())
    assert spend.high.tolist() == pytest.approx(groups.quantile(0.9, interpolation="nearest"))
    assert spend.overall_median.tolist() == pytest.approx([FRAME.spend.median()] * 3)
    test = stats.mannwhitneyu(groups.get_group(0), FRAME.spend[model.labels_ != 0])
    assert spend.contrast.iloc[0] == pytest.approx(1 - 2 * test.statistic / (100 * 200))


def test_shares_are_those_of_a_cross_table(model, traits):
    plans = traits[traits.column == "plan"]
    shares = plans.pivot(index="cluster", columns="category", values="share")
    assert np.allclose(shares, pd.crosstab(model.labels_, FRAME.plan, normalize="index"))
    assert dict(plans.groupby("category").overall_share.max()) == dict(
        FRAME.plan.value_counts(True)
    )


def test_other_columns_are_described_but_ids_are_not(traits):
    features = dict(traits.groupby("column").feature.all())
    assert features == {name: name in FEATURES for name in FRAME.columns[1:]}


def test_years_dates_empty_cells_and_the_middle_read_naturally(traits):
    details = dict(
        zip(zip(traits.cluster, traits.heading, strict=True), traits.detail, strict=True)
    )
    assert "(2012 to 2013); 2008 overall" in details[2, "High year"]
    assert details[0, "Early joined"] == "typically 2020-01-01; 2021-02-04 overall"
    assert details[0, "rating is empty"] == "in 100% of its rows; 33% overall"
    assert details[1, "Middling age"].startswith("typically 45 ")


def test_truth_values_and_local_times_are_shown_as_the_user_sees_them(model):
    midnight = FRAME.joined.dt.tz_localize("+09:00")
    first = describe(model, FEATURES.assign(young=FRAME.age < 35, joined=midnight))
    assert "young is true" in first.clusters[0].traits
    assert any(trait.detail.startswith("typically 2020-01-01;") for trait in first)


@pytest.mark.parametrize("cell", [[1, 2], np.inf])
def test_a_column_that_cannot_be_described_is_named_and_the_rest_are(model, cell):
    with pytest.warns(ClustevoWarning, match="'odd' is not described"):
        assert describe(model, FRAME.assign(odd=[cell] * 300)) == describe(model, FRAME)


@pytest.mark.parametrize("convert", [pl.from_pandas, pa.Table.from_pandas])
def test_every_kind_of_table_gives_the_same(model, convert):
    assert describe(model, convert(FRAME)) == describe(model, FRAME)


def test_an_array_takes_names_and_extra_columns(model):
    X, extra = FEATURES.to_numpy(), {"plan": FRAME.plan.tolist()}
    given = describe(fitted(X), X, names=["age", "spend"], extra=extra)
    assert given == describe(model, FRAME[["age", "spend", "plan"]])


@pytest.mark.parametrize("n_rows", [300, 30_000])
def test_precision_and_recall_are_those_of_the_rule_as_printed(n_rows):
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(n_rows, 3)), columns=list("abc"))
    labels = np.where(frame.a + frame.b > 1, 0, 1 + (frame.c.abs() > 0.7))
    for label, cluster in enumerate(describe(fitted(frame, 3, labels), frame).clusters):
        met = meets(cluster.rule, frame)
        assert cluster.precision == pytest.approx((labels[met] == label).mean())
        assert cluster.recall == pytest.approx(met[labels == label].mean())
        assert min(cluster.precision, cluster.recall) > 0.7


def test_a_planted_rule_is_found_in_round_numbers():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"x": rng.uniform(0, 100, 2000), "y": rng.integers(0, 9, 2000)})
    frame["town"] = rng.choice(list("ABCDE"), 2000)
    planted = frame.x.between(30, 70) & (frame.town != "C")
    inside, outside = describe(fitted(frame, 2, ~planted), frame).clusters
    assert inside.rule == "x is at least 30 but below 70 and town is not C"
    assert (inside.precision, inside.recall) == (1, 1)
    assert outside.rule.count(" or ") == 2


def test_the_typical_row_is_the_central_one():
    X = np.array([0, 1, 2, 3, 9, 100, 104, 105.0, 106, 107])[:, None]
    assert [cluster.typical_rows[0] for cluster in describe(fitted(X, 2), X).clusters] == [2, 7]


def test_chance_is_no_highlight():
    X = np.random.default_rng(0).normal(size=(600, 8))
    assert describe(fitted(X, 3, np.arange(600) % 3), X).highlights == [[], [], []]


@pytest.mark.parametrize("kind", [np.asarray, sparse.csr_array])
def test_wide_data_is_described_by_its_telling_columns(kind):
    rng, labels = np.random.default_rng(0), np.arange(200) % 2
    X = (rng.random((200, 500)) < 0.05) * rng.random((200, 500))
    X[labels == 0, 7] = X[labels == 1, 300] = 2
    description = describe(fitted(kind(X), 2, labels), kind(X))
    assert all(
        f"High column{c}" in s.traits for c, s in zip((8, 301), description.clusters, strict=True)
    )
    assert len(description) <= 16


def test_free_text_is_described_by_its_words():
    labels = np.arange(60) % 2
    X = np.random.default_rng(0).normal(5 * labels[:, None], 1, (60, 120))
    texts = [f"where is my {('card', 'refund')[c]} number{row}" for row, c in enumerate(labels)]
    first = describe(fitted(X, 2, labels), X, extra={"text": texts}).clusters[0]
    assert (first.traits, first.precision, first.recall) == ("text mentions “card”", 1, 1)


def test_the_sample_stands_for_every_row():
    labels = np.repeat([0, 1, 2], [50_000, 9_000, 3])
    strata = Strata.of(labels)
    assert np.bincount(labels[strata.sample], strata.weights) == pytest.approx(np.bincount(labels))


def test_mistakes_are_named(model):
    with pytest.raises(InputError, match="299 rows, but the model was fitted on 300"):
        describe(model, FRAME[1:])
    with pytest.raises(InputError, match="Call fit first"):
        describe(ConstrainedClustering(), FRAME)
    with pytest.raises(InputError, match="1 names for 2 columns"):
        describe(model, FEATURES.to_numpy(), names=["age"])
