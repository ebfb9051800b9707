import copy

import numpy as np
import pytest
from sklearn.preprocessing import MinMaxScaler

from clustevo import ConstrainedClustering, Level, RobustClustering
from clustevo.methods.verdict import verdict_on
from clustevo.report.verdict import about_columns, verdict_with_data
from shapes import blobs

X, TRUTH = blobs(90)


@pytest.fixture(scope="module")
def clear():
    return RobustClustering(random_state=0).fit(X)


def changed(model, **attributes):
    model = copy.copy(model)
    vars(model).update(attributes)
    return model


def cautions(data, labels):
    model = changed(ConstrainedClustering(2).fit(data), labels_=labels)
    return verdict_with_data(model, data, list).cautions


def test_clear_clusters_are_stable(clear):
    verdict = verdict_on(clear)
    assert (verdict.trust, verdict.cautions, verdict.doubts) == ("high", [], [])
    assert verdict.stability.startswith("The result is stable.")


@pytest.mark.parametrize(
    ("stability", "trust", "word"),
    [
        ([1, 1, 0.7], "moderate", "fairly stable"),
        ([1, 1, 0.5], "low", "partly unstable, with 2 stable clusters and 1 unstable"),
    ],
)
def test_the_worst_cluster_decides_the_word(clear, stability, trust, word):
    verdict = verdict_on(changed(clear, cluster_stability_=np.array(stability)))
    assert (verdict.trust, verdict.stability.split(".")[0]) == (trust, f"The result is {word}")


@pytest.mark.parametrize("model", [ConstrainedClustering(3), RobustClustering(3, n_copies=1)])
def test_what_was_never_repeated_is_not_called_stable(model):
    assert verdict_on(model.fit(X)).trust == "not measured"


@pytest.mark.parametrize(
    ("attributes", "trust", "words"),
    [
        ({"rival_": Level(2, TRUTH // 2, 0)}, "moderate", "with 2 clusters, scores almost as well"),
        ({"k_at_limit_": True}, "moderate", "3 lies at the edge"),
        ({"structure_found_": False}, "low", "no support for 3 clusters"),
    ],
)
def test_an_answer_with_a_caution_is_not_called_stable(clear, attributes, trust, words):
    verdict = verdict_on(changed(clear, **attributes))
    [caution] = verdict.cautions
    assert (verdict.trust, words in caution) == (trust, True)
    assert "stable" not in " ".join(verdict.lines())


def test_noise_cut_into_three_gets_no_trust():
    model = RobustClustering(3, random_state=0).fit(np.random.default_rng(0).normal(size=(200, 3)))
    assert verdict_on(model).cautions[0].startswith("The data gives no support for 3 clusters")


def test_clusters_that_repeat_or_slice_one_column_are_pointed_out():
    rng, coin = np.random.default_rng(0), np.arange(400) % 2
    noise = rng.normal(size=(400, 3))
    [repeats] = cautions(np.column_stack([noise, coin]), coin)
    [slices] = cautions(noise, (noise[:, 1] > 0).astype(int))
    assert "merely repeat the column 'column4'" in repeats
    assert "column 'column2' alone" in slices
    assert cautions(np.column_stack([noise + 5 * coin[:, None], coin]), coin) == []


def test_what_the_fit_did_to_the_columns_is_told_only_if_known():
    def told(representation):
        data = np.column_stack([X, np.random.default_rng(0).integers(2, size=90)])
        model = ConstrainedClustering(3, representations=[representation]).fit(data)
        return list(about_columns(["a", "b", "c"], {}, model))[1:]

    assert told("raw") == ["The columns were not scaled."]
    assert told("related")[0].endswith("unrelated to the rest: column3.")
    assert told(MinMaxScaler()) == []


def test_a_merge_is_told_and_its_id_is_not_used_again():
    points = blobs(120, k=4)[0]
    four = ConstrainedClustering(4, random_state=0).fit(points)
    pairs = np.column_stack([np.flatnonzero(four.labels_ == c) for c in (0, 1)])
    points[pairs[:, 1]] = points[pairs[:, 0]]
    three = ConstrainedClustering(3, random_state=0).fit(points, align_to=four.labels_)
    [gone] = three.alignment_.retired
    assert verdict_on(three).changes == [
        "Against the earlier clusters, 30 of 120 rows moved.",
        f"Merged: 0 and 1 into {1 - gone}.",
        f"Retired ids: {gone}.",
    ]
    assert three.fit(points, align_to=three).alignment_.next_id == 4


def test_a_large_new_group_far_away_takes_no_old_id(clear):
    later = np.vstack([blobs(200, seed=1)[0][:1] * 6 + blobs(600, seed=2)[0][:200] / 9, X[::-1]])
    model = ConstrainedClustering(4, random_state=0).fit(later, align_to=clear)
    assert model.labels_.tolist() == [3] * 200 + clear.labels_[::-1].tolist()
    assert (model.alignment_.new, model.alignment_.split) == ((3,), {})


def test_a_notebook_shows_the_verdict_with_names_as_text():
    model = ConstrainedClustering(3)
    assert "ConstrainedClustering" in model._repr_mimebundle_()["text/html"]
    page = model.fit(X, partial_labels=[f"<s>{c}" for c in TRUTH])._repr_mimebundle_()["text/html"]
    assert "Found 3 clusters of 30, 30 and 30 rows." in page
    assert "<td>&lt;s&gt;1</td><td>30</td>" in page
