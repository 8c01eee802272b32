"""Everything that the explorer shows, as plain data for JSON."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from ..._core.linalg._ranking import largest
from ..._fitted._documents import Documents
from ..._fitted._words import top_columns
from ...inspection._describe import topic_table
from ...inspection._excerpts import Excerpter
from ...inspection._masking import mask_private
from ...inspection._top_documents import top_rows
from .._groups import PrevalenceGrid
from .._layout import map_topics
from ._words import N_WORDS, describe_words, rounded

if TYPE_CHECKING:
    import pandas as pd

N_SIMILAR_TOPICS = 3
N_SUMMARY_WORDS = 10


def describe_model(documents: Documents, n_excerpts: int) -> dict[str, Any]:
    topics = documents.topics
    if not documents.shares.any():
        raise ValueError("No document in X has a word that the model knows.")
    table = topic_table(topics, documents).to_dict("records")
    layout = map_topics(topics, documents.shares)
    vocabulary, word_lists = describe_words(documents)
    words, frequent = topics.plain_words, top_columns(topics, N_SUMMARY_WORDS)
    excerpts = _excerpts(documents, n_excerpts)
    is_dead = np.isin(np.arange(topics.n_topics), topics.dead_topics)

    def describe_topic(topic: int) -> dict[str, Any]:
        closeness = -layout.divergences[topic]
        closeness[topic] = closeness[is_dead | is_dead[topic]] = -np.inf
        x, y, radius = rounded(np.r_[layout.positions[topic], layout.radii[topic]])
        return {
            "name": "" if topics.topic_names is None else str(topics.topic_names[topic]),
            "label": mask_private(table[topic]["label"]),
            "summary": [] if is_dead[topic] else list(map(mask_private, words[frequent[topic]])),
            "share": float(documents.shares[topic]),
            "coherence": float(np.nan_to_num(table[topic]["coherence"])),
            "dead": bool(is_dead[topic]),
            "junk": table[topic]["junk_reason"],
            "x": x,
            "y": y,
            "radius": radius,
            "similar": largest(closeness, N_SIMILAR_TOPICS).tolist(),
            "documents": excerpts[topic],
            **word_lists[topic],
        }

    return {
        "nDocuments": len(documents),
        "signed": bool(topics.is_signed),
        "weightsAreShares": topics.is_probabilistic or topics.has_embeddings,
        "hasCounts": not topics.is_signed and bool((documents.corpus.counts[:1000] % 1 == 0).all()),
        "hasTexts": n_excerpts > 0 and documents.texts is not None,
        "topics": [describe_topic(topic) for topic in range(topics.n_topics)],
        **vocabulary,
    }


def describe_prevalence(table: pd.DataFrame) -> dict[str, Any]:
    grid = PrevalenceGrid.from_table(table)
    positions = None
    if grid.positions is not None:
        positions = rounded((grid.positions - grid.positions[0]) / np.ptp(grid.positions))
    return {
        "groups": grid.names,
        "positions": positions,
        "mean": grid.mean.round(4).tolist(),
        # A group of one document has no interval.
        "low": np.fmin(grid.lower, grid.mean).round(4).tolist(),
        "high": np.fmax(grid.upper, grid.mean).round(4).tolist(),
    }


def _excerpts(documents: Documents, n_excerpts: int) -> list[list[dict[str, Any]]]:
    """Each topic's top documents, with its frequent and its relevant words marked."""
    topics = documents.topics
    if n_excerpts == 0:
        return [[] for _ in range(topics.n_topics)]
    words = topics.plain_words
    frequent = top_columns(topics, N_WORDS)
    relevant = top_columns(topics, N_WORDS, "relevance")
    excerpter = Excerpter(topics.analyzer if _analyses_strings(documents) else None)
    found = []
    for topic, rows in enumerate(top_rows(documents, n_excerpts)):
        marked = set(words[np.r_[frequent[topic], relevant[topic]]])
        if documents.texts is None:
            passages = [_word_list(documents, row, words, marked) for row in rows]
        else:
            passages = excerpter.excerpts(documents.texts[rows], marked)
        found.append(
            [
                {"row": mask_private(str(name)), "weight": weight, "pieces": pieces}
                for name, weight, pieces in zip(
                    documents.index[rows],
                    rounded(documents.weights[rows, topic]),
                    passages,
                    strict=True,
                )
            ]
        )
    return found


def _analyses_strings(documents: Documents) -> bool:
    """Whether the model's analyser takes text, and not the names of files or lists of tokens."""
    reads_files = getattr(documents.topics.vectorizer, "input", "content") != "content"
    is_sequence = isinstance(documents.X, Sequence) or getattr(documents.X, "ndim", 0) == 1
    has_tokens = is_sequence and isinstance(next(iter(documents.X)), list | tuple)
    return not (reads_files or has_tokens)


def _word_list(documents: Documents, row: int, words: np.ndarray, marked: set[str]) -> list[str]:
    """A row of a matrix as its commonest words, in plain and marked pieces in turn."""
    document = documents.corpus.rows(slice(row, row + 1))
    pieces = [""]
    for word in words[document.words[largest(document.counts, N_WORDS)]]:
        if word in marked:
            pieces += [mask_private(word), ", "]
        else:
            pieces[-1] += f"{mask_private(word)}, "
    pieces[-1] = pieces[-1].removesuffix(", ")
    return pieces
