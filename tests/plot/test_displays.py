import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from sklearn.decomposition import TruncatedSVD
from sklearn.exceptions import NotFittedError
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.model_selection import GridSearchCV, KFold
from sklearn.pipeline import make_pipeline
from subjects import TEXTS

from sklearn_topics import (
    NMF,
    ARTMTransformer,
    GibbsLDA,
    TopicModel,
    TopicTree,
    coherence_scorer,
    edit_topics,
    perplexity_scorer,
)
from sklearn_topics.inspection import match_topics, top_words, topic_prevalence
from sklearn_topics.model_selection import select_n_topics
from sklearn_topics.plot import (
    ConvergenceDisplay,
    PrevalenceDisplay,
    SearchHeatmapDisplay,
    TopicCountDisplay,
    TopicMapDisplay,
    TopicMatchDisplay,
    TopicNetworkDisplay,
    TopicTreeDisplay,
    TopWordsDisplay,
)

MODEL_PLOTS = {
    "words": lambda model, X, **options: TopWordsDisplay.from_estimator(model, **options),
    "map": TopicMapDisplay.from_estimator,
    "network": TopicNetworkDisplay.from_estimator,
    "match": lambda model, X, **options: TopicMatchDisplay.from_estimator(model, model, **options),
    "prevalence": lambda model, X, **options: PrevalenceDisplay.from_estimator(
        model, X, ["$^$"] * len(X), **options
    ),
}


@pytest.fixture(autouse=True)
def _close_figures():
    plt.close("all")  # the manual's examples may have left some
    yield
    plt.close("all")


@pytest.fixture(scope="module")
def search(stories):
    return GridSearchCV(
        make_pipeline(CountVectorizer(), GibbsLDA(random_state=0)),
        {"gibbslda__n_components": [3, 1, 2], "gibbslda__max_iter": [1, 8]},
        scoring={"coherence": coherence_scorer, "perplexity": perplexity_scorer},
        refit="perplexity",
        cv=KFold(2, shuffle=True, random_state=0),
    ).fit(stories.texts)


def written(labels):
    return [label.get_text() for label in labels]


@pytest.mark.parametrize("plot", MODEL_PLOTS.values(), ids=MODEL_PLOTS)
def test_plots_draw_on_given_axes_with_dead_topics_and_dollar_signs(plot):
    # Read as a formula, "$^$" would be an error.
    texts = ["$^$ $^$ cat", "", "tea tea milk", "rain sun"]
    model = make_pipeline(CountVectorizer(analyzer=str.split), NMF(3)).fit(texts)
    model[-1].components_[model.transform(["rain"]).argmax()] = 0
    figure, ax = plt.subplots()
    display = plot(model, texts, ax=ax)
    figure.draw_without_rendering()
    assert (display.ax_, display.figure_, plt.get_fignums()) == (ax, figure, [figure.number])
    assert any("$^$" in text for text in written(figure.findobj(plt.Text)))


@pytest.mark.parametrize("plot", MODEL_PLOTS.values(), ids=MODEL_PLOTS)
@pytest.mark.parametrize("estimator", [TruncatedSVD(3), GibbsLDA(1)], ids=["signed", "one topic"])
def test_plots_make_a_figure_and_can_be_drawn_again(stories, plot, estimator):
    model = make_pipeline(CountVectorizer(), estimator).fit(stories.texts)
    display = plot(model, stories.texts)
    first = display.figure_
    assert display.plot().figure_ is not first


def test_top_words(stories):
    model = edit_topics(stories.model, names={2: "Space"})
    display = TopWordsDisplay.from_estimator(model, 4, topics=["Space", 0])
    words = top_words(model, 4)
    assert written(display.ax_.texts) == ["2  Space", *words[2], "Topic 0", *words[0]]
    weights = np.sort(model[-1].components_[2])[:-5:-1]
    widths = np.array([bar.get_width() for bar in display.bars_[:4]])
    np.testing.assert_allclose(widths / widths[0], weights / weights[0], rtol=1e-6)
    with pytest.raises(ValueError, match="7"):
        TopWordsDisplay.from_estimator(model, topics=[7])


def test_convergence(stories):
    _, ax = plt.subplots()
    display = ConvergenceDisplay.from_estimator(stories.model, metrics="perplexity", ax=ax)
    expected = list(enumerate(stories.model[-1].history_["perplexity"], 1))
    np.testing.assert_array_equal(ax.lines[0].get_xydata(), expected)
    assert display.axes_.tolist() == [ax]
    # Which sweeps were averaged is shaded, and is no panel of its own.
    (panel,) = ConvergenceDisplay.from_estimator(stories.model).axes_
    assert written(panel.get_legend().get_texts()) == ["averaged"]
    with pytest.raises(ValueError, match="'perplexity'"):
        ConvergenceDisplay.from_estimator(stories.model, metrics="speed")
    with pytest.raises(ValueError, match="no history_"):
        ConvergenceDisplay.from_estimator(TruncatedSVD(1).fit(np.eye(3)))


def test_topic_counts_of_a_search(search):
    display = TopicCountDisplay.from_estimator(search)
    results = pd.DataFrame(search.cv_results_)
    like_winner = results[
        results["param_gibbslda__max_iter"] == search.best_estimator_[-1].max_iter
    ]
    like_winner = like_winner.sort_values("param_gibbslda__n_components")
    coherence, perplexity = display.lines_
    assert coherence.get_xdata().tolist() == [1, 2, 3]
    np.testing.assert_allclose(coherence.get_ydata(), like_winner["mean_test_coherence"])
    np.testing.assert_allclose(perplexity.get_ydata(), -like_winner["mean_test_perplexity"])
    assert display.chosen == 3
    with pytest.raises(ValueError, match="one Axes or 2"):
        display.plot(plt.subplots(3)[1])


def test_topic_counts_of_a_selection(stories):
    selection = select_n_topics(make_pipeline(CountVectorizer(), GibbsLDA()), stories.texts, [2, 3])
    display = TopicCountDisplay.from_selection(selection)
    assert display.lines_[0].get_ydata().tolist() == selection.scores["coherence"].tolist()
    assert (len(display.axes_), display.chosen) == (4, selection.n_components)


def test_the_range_of_good_counts_is_shaded():
    scores = pd.DataFrame({"coherence": [0.1, 0.3, 0.29]}, [5, 10, 20])
    selection = {"scores": scores, "n_components": 10, "n_components_range": (10, 20)}
    (band,) = TopicCountDisplay.from_selection(selection).axes_[0].patches
    assert (band.get_x(), band.get_width()) == (10, 10)


def test_plots_show_the_winner_and_not_a_smaller_vocabulary(stories):
    grid = {
        "gibbslda__n_components": [2, 3],
        "gibbslda__random_state": [0, 1],
        "countvectorizer__max_features": [5, None],
    }
    model, scoring = make_pipeline(CountVectorizer(), GibbsLDA()), {"perplexity": perplexity_scorer}
    search = GridSearchCV(model, grid, scoring=scoring, refit=lambda _: 7, cv=2).fit(stories.texts)
    expected = -search.cv_results_["mean_test_perplexity"]
    assert TopicCountDisplay.from_estimator(search).scores["perplexity"].tolist() == [
        *expected[5::2]
    ]
    shown = SearchHeatmapDisplay.from_estimator(search, y="random_state").scores
    assert shown.T.to_numpy().ravel().tolist() == [*expected[4:]]


def test_search_heat_map(search):
    display = SearchHeatmapDisplay.from_estimator(search, score="perplexity")
    expected = pd.DataFrame(search.cv_results_).pivot_table(
        "mean_test_perplexity", "param_gibbslda__max_iter", "param_gibbslda__n_components"
    )
    np.testing.assert_allclose(display.image_.get_array(), -expected)
    assert written(display.ax_.get_xticklabels()) == ["1", "2", "3"]
    assert display.scores.iloc[display.chosen] == -search.best_score_


def test_search_plots_name_what_is_wrong(search):
    with pytest.raises(ValueError, match="gibbslda__max_iter"):
        SearchHeatmapDisplay.from_estimator(search, y="tau_phi")
    with pytest.raises(TypeError, match="fitted search"):
        TopicCountDisplay.from_estimator(search.best_estimator_)
    with pytest.raises(NotFittedError):
        TopicCountDisplay.from_estimator(GridSearchCV(GibbsLDA(), {}))


def test_map_is_sized_by_the_documents_given(stories):
    for X, shares in (None, [2, 3, 5]), (stories.texts[:70], [2, 3, 2]):
        areas = TopicMapDisplay.from_estimator(stories.model, X).radii ** 2
        np.testing.assert_allclose(2 * areas / areas[0], shares, rtol=0.03)


def test_match_puts_pairs_on_the_diagonal(stories):
    other = make_pipeline(CountVectorizer(), NMF(4, random_state=0)).fit(stories.texts)
    display = TopicMatchDisplay.from_estimator(stories.model, other)
    pairs = match_topics(stories.model, other).sort_values("similarity", ascending=False)
    np.testing.assert_allclose(np.diag(display.image_.get_array()), pairs["similarity"])
    columns = [int(label.split()[0]) for label in written(display.ax_.get_xticklabels())]
    assert columns[:3] == pairs["match"].tolist()


def test_network_puts_documents_by_their_topics(stories):
    mixed = "cat dog kitten tea coffee milk"
    display = TopicNetworkDisplay.from_estimator(stories.model, ["", "cat", "orbit", mixed])
    assert (display.links > 0).tolist() == [[1, 0, 0], [0, 0, 1], [1, 1, 0]]
    assert len(display.edges_.get_segments()) == 4


@pytest.mark.parametrize(
    ("groups", "options", "is_line"),
    [
        (pd.date_range("2024-01-01", periods=100, freq="3D"), {"freq": "M"}, True),
        (pd.period_range("2024-01", periods=10, freq="M").repeat(10), {}, True),
        (np.arange(100) // 25 + 2020, {}, True),
        (np.arange(100), {"bins": 4}, True),
        (np.arange(100) // 25, {}, False),
        (np.repeat(["b", "a", "c", "d"], 25), {}, False),
    ],
    ids=["dates", "periods", "years", "bins", "codes", "names"],
)
def test_prevalence_joins_only_ordered_groups(stories, groups, options, is_line):
    arguments = stories.model, stories.texts, groups
    (line,) = PrevalenceDisplay.from_estimator(*arguments, topics=2, **options).lines_
    expected = topic_prevalence(*arguments, **options).query("topic == 2")["prevalence"]
    assert (line.get_linestyle() == "-") == is_line
    np.testing.assert_allclose(line.get_ydata() if is_line else line.get_xdata(), expected)


def test_prevalence_of_many_topics_is_a_heat_map(stories):
    model = make_pipeline(CountVectorizer(), GibbsLDA(8, random_state=0)).fit(stories.texts)
    display = PrevalenceDisplay.from_estimator(model, stories.texts, stories.subjects)
    rows = [int(label.split()[0]) for label in written(display.ax_.get_yticklabels())]
    table = topic_prevalence(model, stories.texts, stories.subjects)
    expected = table.pivot_table("prevalence", "topic", "group").loc[rows]
    np.testing.assert_allclose(display.image_.get_array(), expected)


def test_the_network_does_not_gather_documents_at_the_background():
    texts = [text + " the of and" * 20 for text in TEXTS]
    model = make_pipeline(
        CountVectorizer(), ARTMTransformer(4, n_background_topics=1, random_state=0)
    ).fit(texts)
    links = TopicNetworkDisplay.from_estimator(model, texts).links
    assert sorted(np.count_nonzero(links, axis=0)) == [0, 10, 20, 30]


def test_a_tree_draws_each_parent_amid_its_children(stories):
    tree = TopicTree(TopicModel(), (2, 3, 5), random_state=0).fit(stories.texts)
    tree = edit_topics(tree, split=0, X=stories.texts, names={1: "$5 to $10"})
    display = TopicTreeDisplay.from_estimator(make_pipeline(tree), stories.texts)
    *_, middle, leaves = (dots.get_offsets()[:, 1] for dots in display.ax_.collections)
    # The split topic's second part comes last in number, but is drawn beside the first.
    assert leaves.tolist()[::5] == [0, np.sum(tree.parents_[1] == 0) - 1]
    assert middle.tolist() == [leaves[tree.parents_[1] == topic].mean() for topic in range(3)]
    assert "1  $5 to $10" in [text.get_text() for text in display.ax_.texts]
    assert len(TopicTreeDisplay.from_estimator(tree, n_levels=2).ax_.texts) == 5
    with pytest.raises(TypeError, match="no TopicTree"):
        TopicTreeDisplay.from_estimator(stories.model)
