import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose
from pandas.testing import assert_frame_equal
from planted import draw_counts, draw_shares, topic_order, true_topics
from sklearn.compose import ColumnTransformer
from sklearn.decomposition import LatentDirichletAllocation
from subjects import LABELS, TEXTS, topic_of, with_topics

from sklearn_topics import PLSA, ARTMTransformer, GibbsLDA, TopicModel
from sklearn_topics._fitted._documents import Documents
from sklearn_topics._fitted._unwrap import unwrap
from sklearn_topics.inspection import topic_effects
from sklearn_topics.inspection._effects import against_rest_table, effects_table
from sklearn_topics.text import TopicVectorizer

IDENTITY = with_topics(np.eye(2))
SHARES, GROUPS = draw_shares([[0.1, 0.3, 0.2, 0.2, 0.2], [0.3, 0.1, 0.2, 0.2, 0.2]])
COUNTS = draw_counts(SHARES)
FIGURES = ["effect", "lower", "upper", "p_value"]


def first_topic(shares, variable, **options):
    table = topic_effects(IDENTITY, np.column_stack([shares, 1 - shares]), variable, **options)
    return table[table["topic"] == 0]


def assert_true_effects(model, rows=slice(None), tolerance=0.012):
    table = topic_effects(model, COUNTS[rows], GROUPS[rows]).iloc[topic_order(model, 5)]
    truth = np.diff(pd.DataFrame(SHARES[rows]).groupby(GROUPS[rows]).mean(), axis=0)[0]
    assert_allclose(table["effect"], truth, atol=tolerance)
    return table


@pytest.mark.parametrize("estimator", [ARTMTransformer, PLSA, GibbsLDA])
def test_effects_are_the_true_ones(estimator):
    table = assert_true_effects(estimator(5, random_state=0).fit(COUNTS))
    assert (table["p_value"] < 0.05).tolist() == [True, True, False, False, False]


@pytest.mark.parametrize("pull", [-0.3, 0.3], ids=["sharpened", "blurred"])
def test_distorted_topics_do_not_distort_effects(pull):
    topics = true_topics(5)
    model = LatentDirichletAllocation(5, max_iter=1, random_state=0).fit(COUNTS[:20])
    model.components_ = 1e4 * np.maximum(topics + pull * (topics.mean(axis=0) - topics), 1e-7)
    model.exp_dirichlet_component_ = model.components_ / 1e4
    assert_true_effects(model)


def test_topics_fitted_to_noise_take_nothing_from_real_ones():
    model = PLSA(8, random_state=0).fit(COUNTS)
    surplus = sorted({*range(8)} - {*topic_order(model, 5).tolist()})
    with pytest.warns(UserWarning, match=rf"The topics \{surplus} are no subjects"):
        assert_true_effects(model)


def test_an_effect_stays_with_a_topic_that_merges_two_subjects():
    topics = true_topics(5)
    model = PLSA(5, random_state=0).fit(COUNTS)
    for first, second in (0, 2), (0, 3), (1, 4), (1, 2):
        components = topics.copy()
        components[first], components[second] = topics[[first, second]].mean(0), topics.mean(0)
        model.components_ = components
        with pytest.warns(UserWarning, match=rf"The topics \[{second}\]"):
            table = topic_effects(model, COUNTS, GROUPS)
        truth = SHARES[1::2].mean(axis=0) - SHARES[::2].mean(axis=0)
        assert table["effect"][first] == pytest.approx(truth[first] + truth[second], abs=0.015)


def test_a_duplicated_topic_divides_its_effect():
    model = PLSA(6, random_state=0, max_iter=1, tol=0).fit(COUNTS)
    model.components_ = true_topics(5)[[0, 1, 2, 3, 4, 0]]
    table = topic_effects(model, COUNTS[:30], GROUPS[:30])
    assert table["effect"][0] == pytest.approx(table["effect"][5])
    assert (table["upper"] - table["lower"]).max() < 0.6


def test_a_part_of_the_corpus_keeps_the_models_topics():
    model = GibbsLDA(5, random_state=0).fit(COUNTS)
    assert_true_effects(model, slice(100), tolerance=0.06)


def test_topics_that_a_part_of_the_corpus_lacks_do_not_split_the_others(referee):
    frame = pd.DataFrame(referee.load_rows("stackoverflow"))
    model = TopicModel(n_components=20, text="text", random_state=0).fit(frame)
    part = frame[frame["label"].isin(frame["label"].unique()[:2])]
    # Nearly every title is wholly about its own label's topic.
    effects = topic_effects(model, part, "label")["effect"]
    assert min(effects.max(), -effects.min()) > 0.8


def test_one_seed_gives_one_table_at_any_n_jobs():
    model = PLSA(5, random_state=0).fit(COUNTS)
    tables = [topic_effects(model.set_params(n_jobs=n), COUNTS, GROUPS) for n in (1, 3)]
    assert_frame_equal(*tables, check_exact=True)


def test_every_model_finds_the_subjects(model):
    table = topic_effects(model, TEXTS, LABELS, reference="pets")
    assert table.columns.tolist() == ["topic", "label", "term", *FIGURES]
    effects = table.pivot(index="term", columns="topic", values="effect")
    topics = topic_of(model)
    assert effects.idxmax(axis=1).to_dict() == {name: topics[name] for name in ("drinks", "space")}
    assert set(effects.idxmin(axis=1)) == {topics["pets"]}


def test_a_modality_of_labels_does_not_create_an_effect():
    frame = pd.DataFrame({"text": "cat dog tea milk", "side": ["east", "west"] * 50})
    parts = ColumnTransformer([(name, TopicVectorizer(), name) for name in frame])
    model = TopicModel(ARTMTransformer(2), parts, random_state=0).fit(frame)
    assert np.ptp(model.transform(frame), axis=0).min() > 0.5
    assert_allclose(topic_effects(model, frame, "side")["effect"], 0, atol=1e-9)


def test_numbers_count_per_unit_and_dates_per_year():
    shares, steps = np.linspace(0.1, 0.5, 41), np.arange(41)
    assert first_topic(shares, pd.Series(steps, name="age"))[
        ["term", "effect"]
    ].values.tolist() == [["age", pytest.approx(0.01)]]
    dates = [f"{1980 + step}-07-01" for step in steps]
    assert_allclose(first_topic(shares, dates)["effect"], 0.01, rtol=1e-3)
    assert_allclose(first_topic(shares, pd.PeriodIndex(dates, freq="M"))["effect"], 0.01, rtol=1e-3)
    assert first_topic(shares, steps % 3, reference=2)["term"].tolist() == [0, 1]
    levels = pd.Categorical.from_codes(steps % 3, ["low", "high", "extreme"])
    assert first_topic(shares, levels)["term"].tolist() == ["high", "extreme"]


def test_a_curved_confounder_is_removed_however_it_is_given():
    rng = np.random.default_rng(0)
    age = rng.uniform(-1, 1, 2000)
    is_treated = rng.random(2000) < age**2
    shares = 0.2 + 0.5 * age**2 + 0.05 * is_treated + rng.normal(0, 0.02, 2000)
    assert first_topic(shares, is_treated)["effect"].item() > 0.2
    dates = pd.Timestamp("2000") + pd.to_timedelta(age * 1e4, "D")
    frames = pl.DataFrame({"age": age, "constant": 1}), pd.DataFrame({"a": age, "b": -age})
    for controls in [age], age, age.tolist(), age[:, None], [dates.astype(str)], *frames:
        effect = first_topic(shares, is_treated, controls=controls)["effect"].item()
        assert effect == pytest.approx(0.05, abs=0.003)


@pytest.mark.parametrize("sizes", [[1000, 1000], [1985, 15], [500] * 4])
def test_random_groups_of_a_rare_topic_are_seldom_findings(sizes):
    rng = np.random.default_rng(0)
    documents = Documents(unwrap(IDENTITY), rng.dirichlet([0.02, 1], 2000) + 1e-9)
    groups = np.arange(len(sizes)).repeat(sizes)
    tables = (effects_table(documents, rng.permutation(groups), reference=0) for _ in range(100))
    assert sum(table["p_value"].min() < 0.05 for table in tables) <= 7


def test_intervals_hold_with_a_few_uneven_clusters():
    rng = np.random.default_rng(0)
    authors = np.arange(8).repeat([100, 40, 10, 10, 5, 5, 5, 5])
    covered = []
    for _ in range(100):
        shares = rng.uniform(0.2, 0.6, 8)[authors] + rng.uniform(0, 0.2, len(authors))
        row = first_topic(shares, authors % 2, cluster=authors).iloc[0]
        covered.append(row["lower"] < 0 < row["upper"])
    assert np.mean(covered) >= 0.92


def test_incomplete_documents_are_left_out():
    shares = np.random.default_rng(0).random(20)
    side, author, age = list("ab" * 10), list("uvwxy" * 4), np.arange(20.0).tolist()
    expected = first_topic(shares[3:], side[3:], controls=[age[3:]], cluster=author[3:])
    side[0] = author[1] = age[2] = None
    found = first_topic(shares, side, controls=[age], cluster=author)
    assert_frame_equal(found, expected)
    assert found.attrs == {"reference": "a", "unit": None, "n_documents": 17, "n_clusters": 5}


@pytest.mark.parametrize("cluster", [None, np.arange(30) // 4])
def test_each_group_against_the_rest(cluster):
    shares, groups = np.random.default_rng(0).random(30), np.arange(30) % 3
    documents = Documents(unwrap(IDENTITY), np.column_stack([shares, 1 - shares]))
    row = against_rest_table(documents, groups, cluster=cluster).query("group == 2 and topic == 0")
    assert_allclose(
        row[FIGURES[:3]], first_topic(shares, groups == 2, cluster=cluster)[FIGURES[:3]]
    )


@pytest.mark.parametrize(
    ("variable", "options", "message"),
    [
        ("party", {}, "variable is 'party', but X has no column"),
        (["a"] * 8, {}, "at least two values"),
        (list("abcdefgh"), {}, "8 different values among 8 documents"),
        ([["a"], ["a", "b"]] * 4, {}, "variable holds lists"),
        ([1, np.inf] * 4, {}, "infinite"),
        (
            list("ab" * 4),
            {"reference": "c"},
            r"reference is 'c', but variable has only \['a', 'b'\]",
        ),
        (list("ab" * 4), {"controls": [pd.Series(list("wxyz" * 2), name="author")]}, "'author'"),
        (list("ab" * 4), {"cluster": [1, 2]}, "cluster has 2 values for 8 documents"),
        (list("ab" * 4), {"confidence": 95}, "confidence must lie between 0 and 1"),
    ],
)
def test_bad_input_is_named(variable, options, message):
    with pytest.raises(ValueError, match=message):
        first_topic(np.linspace(0, 1, 8), variable, **options)
