import pickle

import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp
import sklearn
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.compose import make_column_transformer
from sklearn.metrics.pairwise import cosine_similarity
from sklearn.model_selection import GridSearchCV, KFold
from sklearn.preprocessing import OneHotEncoder

from sklearn_topics import NMF, ARTMTransformer, GibbsLDA, TopicModel, edit_topics

N_DOCUMENTS, N_TOPICS, WORDS_PER_TOPIC = 2400, 4, 30
WORDS = np.array([f"{t}word{i:02}" for t in "abcd" for i in range(WORDS_PER_TOPIC)])
every_kind = pytest.mark.parametrize("kind", [ARTMTransformer, GibbsLDA])


def planted():
    """Party sets the share of topic a, and each topic's favourite words drift over the years."""
    rng = np.random.default_rng(0)
    party, year = rng.choice(["left", "right"], N_DOCUMENTS), rng.integers(2000, 2010, N_DOCUMENTS)
    counts = np.empty((N_DOCUMENTS, len(WORDS)), int)
    for row in range(N_DOCUMENTS):
        theta = rng.dirichlet([0.8 if party[row] == "left" else 0.03, 0.15, 0.15, 0.15])
        words = 0.3 + np.exp(-(((np.arange(WORDS_PER_TOPIC) - 3 * (year[row] - 2000)) / 3) ** 2))
        counts[row] = rng.multinomial(10, np.outer(theta, words / words.sum()).ravel())
    columns = {"party": party, "year": year, "date": pd.to_datetime(year.astype(str))}
    texts = [" ".join(WORDS.repeat(row)) for row in counts]
    noise = {"coin": rng.choice(list("abcdefgh"), N_DOCUMENTS), "noise": rng.random(N_DOCUMENTS)}
    return sp.csr_array(counts), pd.DataFrame({"body": texts, **columns, **noise})


X, FRAME = planted()
TRAIN, TEST = FRAME[:1800], FRAME[1800:]
BOTH = {"prevalence": ["party", "date"], "content": "date"}


def make(kind=ARTMTransformer, n_jobs=1, **columns):
    return TopicModel(kind(N_TOPICS, n_jobs=n_jobs), text="body", random_state=0, **columns)


def topic_a(model):
    return model.components_[:, :WORDS_PER_TOPIC].sum(axis=1).argmax()


def prior_of(model, **columns):
    return model.transform(TEST[:1].assign(body="", **columns))[0]


@every_kind
@pytest.mark.parametrize(
    ("columns", "most"),
    [
        ({"prevalence": ["party"]}, 0.99),
        ({"content": "year"}, 0.92),
        ({"content": "date"}, 0.92),
        (BOTH, 0.91),
        ({"prevalence": ["coin", "noise"]}, 1.003),
        ({"content": "coin"}, 1.002),
        ({"content": "noise"}, 1.002),
    ],
)
def test_perplexity_beside_the_model_without_covariates(kind, columns, most):
    plain, model = make(kind).fit(TRAIN), make(kind, **columns).fit(TRAIN)
    assert 0.7 < model.perplexity(TEST) / plain.perplexity(TEST) < most


@every_kind
def test_an_empty_document_gets_the_shares_of_its_group(kind):
    model = make(kind, prevalence=["party", "noise"]).fit(TRAIN)
    left, right, unseen, missing = (
        prior_of(model, party=party)[topic_a(model)] for party in ("left", "right", "green", None)
    )
    assert_allclose([left, right], [0.8 / 1.25, 0.03 / 0.48], atol=0.08)
    assert unseen == missing == pytest.approx((left + right) / 2, abs=0.06)
    assert model.transform([""])[0, topic_a(model)] == pytest.approx(missing, abs=0.01)


def test_a_number_enters_as_a_curve():
    signal = np.where(
        FRAME["party"] == "left", 0.25 + FRAME["noise"] / 2, FRAME["noise"] / 2 - 0.25
    )
    model = make(prevalence=["hour"]).fit(FRAME.assign(hour=24 * (signal % 1)))
    shares = [prior_of(model, hour=hour)[topic_a(model)] for hour in (-9, 0, 2, 12, 22, np.inf)]
    assert shares[0] == shares[1]
    assert max(shares[2], shares[4]) < 0.15 < shares[5] < 0.55 < shares[3]


def test_a_transformer_gives_linear_features():
    features = make_column_transformer((OneHotEncoder(), ["party"]), ("passthrough", ["noise"]))
    model, named = make(prevalence=features).fit(TRAIN), make(prevalence=["party"]).fit(TRAIN)
    assert_allclose(prior_of(model, party="left"), prior_of(named, party="left"), atol=0.02)
    assert not hasattr(features, "transformers_")


@every_kind
def test_topics_drift_and_keep_their_identity(kind):
    model = make(kind, content="date").fit(TRAIN).estimator_
    assert_array_equal(model.content_levels_, np.unique(FRAME["date"]))
    first, last = model.components_at("2000-03-01"), model.components_at("2009-01-01")
    assert_allclose(first.sum(axis=1), 1, rtol=1e-5)
    assert (first.argmax(axis=1) % WORDS_PER_TOPIC < 4).all()
    assert (last.argmax(axis=1) % WORDS_PER_TOPIC > 23).all()
    assert_array_equal(cosine_similarity(first, last).argmax(axis=1), range(N_TOPICS))
    assert_array_equal(model.components_at("2050-01-01"), last)
    mean = np.mean([model.components_at(date) for date in model.content_levels_], axis=0)
    assert abs(mean - model.components_).sum(axis=1).max() < 0.06


def test_a_category_words_one_topic_differently():
    rightwing = TRAIN["party"] == "right"
    reworded = TRAIN["body"].str.replace("bword0", "bother0")
    model = make(content="party").fit(TRAIN.assign(body=reworded.where(rightwing, TRAIN["body"])))
    is_other = ["other" in word for word in model.vectorizer_.get_feature_names_out()]
    left, right = (model.estimator_.components_at(p)[:, is_other].sum(1) for p in ("left", "right"))
    assert right.max() == pytest.approx(1 / 3, abs=0.06)
    assert left.max() < 0.03
    with pytest.raises(ValueError, match="'party' has no 'green'"):
        model.estimator_.components_at("green")


@every_kind
def test_one_result_at_any_n_jobs_for_each_row_alone_and_after_saving(kind):
    model = make(kind, **BOTH)
    weights = model.fit_transform(TRAIN)
    threaded = pickle.loads(pickle.dumps(make(kind, n_jobs=3, **BOTH).fit(TRAIN)))
    assert_array_equal(threaded.transform(TRAIN), weights)
    assert threaded.score(TEST) == model.score(TEST)
    assert_array_equal(model.transform(TRAIN[7:8]), weights[7:8])
    assert abs(model.transform(TRAIN["body"]) - weights).max() > 0.01


@every_kind
@pytest.mark.parametrize("order", ["noise", "year", "party"])
def test_a_stream_may_bring_new_dates_and_categories(kind, order):
    model, plain = make(kind, **BOTH), make(kind)
    frame = pd.concat([TRAIN[TRAIN["year"] < 2003][:300], TRAIN[300:].sort_values(order)])
    for start in range(0, len(frame), 300):
        for streamed in model, plain:
            streamed.grow_vocabulary(frame[start : start + 300]).partial_fit(
                frame[start : start + 300]
            )
    assert len(model.estimator_.content_levels_) == 10
    assert model.perplexity(TEST) < 0.94 * plain.perplexity(TEST)
    left, right = (prior_of(model, party=party)[topic_a(model)] for party in ("left", "right"))
    assert left > right + 0.3


def test_a_long_stream_of_dates_keeps_few_periods():
    frame = TRAIN.assign(time=TRAIN["year"] + TRAIN["noise"]).sort_values("time")
    model = make(prevalence=["time"], content="time")
    for start in range(0, len(frame), 200):
        model.partial_fit(frame[start : start + 200])
    levels = model.estimator_.content_levels_
    assert len(levels) == 24
    assert np.diff([2000, *levels, 2010]).max() < 1


@every_kind
def test_on_dask(kind):
    frames = pytest.importorskip("dask.dataframe")
    train, test = (frames.from_pandas(frame, npartitions=3) for frame in (TRAIN, TEST))
    model = make(kind, **BOTH).fit(train)
    assert model.perplexity(TEST) == pytest.approx(
        make(kind, **BOTH).fit(TRAIN).perplexity(TEST), 0.01
    )
    assert model.perplexity(test) == pytest.approx(model.perplexity(TEST), 1e-5)
    assert_array_equal(model.transform(test).compute(), model.transform(TEST))
    assert_array_equal(model.predict(test).compute(), model.predict(TEST))
    blocks = pytest.importorskip("dask.array").from_array(X, (1000, -1), asarray=False)
    given = {"prevalence": FRAME[["party", "date"]], "content": FRAME["date"].to_numpy()}
    estimator = model.estimator_
    assert_array_equal(
        estimator.transform(blocks, **given).compute(), estimator.transform(X, **given)
    )


@every_kind
def test_edited_topics_keep_their_effects(kind):
    model = make(kind, **BOTH).fit(TRAIN)
    a = topic_a(model)
    b, c, d = np.delete(range(N_TOPICS), a)
    edited = edit_topics(model, merge=[[b, c]])
    assert prior_of(edited, party="left")[topic_a(edited)] == pytest.approx(
        prior_of(model, party="left")[a], abs=0.01
    )
    edited = edit_topics(model, drop=[d])
    before, after = (m.estimator_.components_at("2003-01-01") for m in (model, edited))
    assert_allclose(after[topic_a(edited)], before[a], atol=2e-3)
    assert edited.partial_fit(TEST).transform(TEST).shape == (600, 3)


def test_a_search_chooses_the_covariates():
    grid = {"prevalence": [None, ["party"]], "content": [None, "year"]}
    search = GridSearchCV(make(), grid, cv=KFold(2)).fit(FRAME)
    assert search.best_params_ == {"prevalence": ["party"], "content": "year"}


@every_kind
def test_a_search_routes_covariates_to_a_bare_estimator(kind):
    search = GridSearchCV(kind(random_state=0), {"n_components": [1, 4]}, cv=KFold(2))
    plain = search.fit(X).best_score_
    with sklearn.config_context(enable_metadata_routing=True):
        search.fit(X, prevalence=FRAME[["party"]], content=FRAME["year"])
    assert search.best_params_ == {"n_components": 4}
    assert search.best_score_ > plain + 0.08


@pytest.mark.parametrize("value", ["same", 7, None, np.nan, "", pd.Timestamp("2020"), True])
def test_a_constant_or_empty_column_changes_nothing(value):
    model = make(prevalence=["x"], content="x").fit(TRAIN.assign(x=value))
    assert_allclose(
        model.transform(TEST.assign(x=value)), make().fit(TRAIN).transform(TEST), atol=1e-4
    )


@pytest.mark.parametrize(
    "convert",
    [
        lambda year: year.astype("Int64"),
        lambda year: year.astype(object),
        lambda year: year.astype("category"),
        lambda year: pd.cut(year, range(1999, 2010)),
        lambda year: (year.astype("Int64").astype(str) + "-06-30").where(year.notna()),
        lambda year: pd.to_datetime(year, unit="D", utc=True),
    ],
)
def test_columns_of_every_type_may_have_missing_values(convert):
    frame = FRAME.assign(x=convert(FRAME["year"].where(FRAME["noise"] > 0.1)))
    model = make(prevalence=["x"], content="x").fit(frame[:1800])
    assert len(model.estimator_.content_levels_) == 10
    assert model.perplexity(frame[1800:]) < 0.95 * model.perplexity(TEST["body"])
    missing = frame[frame["x"].isna()]
    assert_allclose(model.transform(missing), model.transform(missing["body"]), atol=1e-4)


def test_polars():
    columns = TRAIN.drop(columns="date").to_dict("list")
    frame, options = pytest.importorskip("polars").DataFrame(columns), {"prevalence": ["party"]}
    model = make(**options, content="year")
    assert_array_equal(model.fit_transform(frame), model.fit_transform(TRAIN))


@pytest.mark.parametrize("parameter", ["prevalence", "content"])
@pytest.mark.parametrize(
    ("column", "message"),
    [
        ("prty", "'prty', but X has no column"),
        ("id", "'id' has a different value"),
        ("tags", "'tags'"),
    ],
)
def test_a_column_that_cannot_serve_is_named(parameter, column, message):
    frame = TRAIN.assign(id=[f"doc{i % 1790}" for i in range(1800)], tags=[["a", "b"]] * 1800)
    with pytest.raises(ValueError, match=f"{parameter}.*{message}"):
        make(**{parameter: column}).fit(frame)


def test_mistakes_are_refused_and_change_nothing():
    model = make(prevalence=["party", "year"]).fit(TRAIN)
    estimator, before = model.estimator_, model.transform(TEST)
    for mistake, message in [
        (lambda: model.transform(TEST.drop(columns="party")), "'party', but X has no column"),
        (lambda: model.partial_fit(TEST.assign(year="soon")), "'year' held numbers"),
        (lambda: estimator.partial_fit(X), "fitted with prevalence, so each batch"),
        (lambda: estimator.partial_fit(X, prevalence=TEST[["party", "year"]]), "600 rows"),
        (lambda: estimator.transform(X, prevalence=FRAME[["party"]]), "'year', which is absent"),
        (lambda: estimator.transform(X, content=FRAME["party"]), "fitted without content"),
        (lambda: estimator.fit(X, content=FRAME[["party", "year"]]), "one column"),
        (lambda: estimator.fit(X, content="party"), r"TopicModel\(text="),
        (lambda: make(prevalence=5).fit(TRAIN), "prevalence must be a list"),
        (lambda: make(NMF, content="party").fit(TRAIN), "content needs an ARTMTransformer"),
    ]:
        with pytest.raises((TypeError, ValueError), match=message):
            mistake()
    assert_array_equal(model.transform(TEST), before)


def test_a_fit_without_covariates_forgets_them():
    model = ARTMTransformer(4, random_state=0).fit(
        X, prevalence=FRAME["party"], content=FRAME["year"]
    )
    assert_array_equal(model.fit_transform(X), ARTMTransformer(4, random_state=0).fit_transform(X))
    assert not hasattr(model, "content_levels_")
