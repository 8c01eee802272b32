"""The table that a fitted model shows in a notebook."""

from html import escape

from ._unwrap import FittedTopics
from ._words import top_columns

_N_WORDS = 10
_LEFT = 'style="text-align:left"'


def topics_as_html(topics: FittedTopics) -> str:
    """A row per topic: its number and any name, any share as a figure and a bar, and its words."""
    shares = topics.topic_shares * (topics.topic_totals is not None)
    figures = [f"{share:.1%}" if shares.any() else "" for share in shares]
    names = [""] * topics.n_topics if topics.topic_names is None else topics.topic_names
    lines = [""] * topics.n_topics
    if topics.known_words is not None:
        words = topics.plain_words
        lines = [", ".join(words[columns]) for columns in top_columns(topics, _N_WORDS)]
    for topic in topics.background_topics:
        lines[topic] = f"(background) {lines[topic]}"
    for topic in topics.dead_topics:
        lines[topic] = "(dead)"

    rows = "".join(
        f"<tr><th {_LEFT}>{topic} {escape(name)}</th>"
        f'<td style="min-width:5em;background:linear-gradient(to left,#4c8bd655 {bar:.0%},'
        f'transparent 0)">{figure}</td><td {_LEFT}>{escape(line)}</td></tr>'
        for topic, (name, figure, bar, line) in enumerate(
            zip(names, figures, shares / (shares.max() or 1), lines, strict=True)
        )
    )
    n_words = topics.components.shape[1]
    caption = f"{type(topics.estimator).__name__}: {topics.n_topics} topics of {n_words:,} words"
    # The classes keep MathJax from reading dollar signs as formulas.
    return (
        '<div class="tex2jax_ignore mathjax_ignore" style="max-height:45em;overflow:auto">'
        f"<table><caption {_LEFT}>{escape(caption)}</caption><thead><tr><th {_LEFT}>Topic</th>"
        f"<th>Share</th><th {_LEFT}>Top words</th></tr></thead><tbody>{rows}</tbody></table></div>"
    )
