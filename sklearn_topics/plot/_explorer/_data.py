"""Everything that the explorer shows, as plain data for JSON."""

import hashlib
from collections.abc import Callable
from typing import Any

import numpy as np

from ..._core.linalg._ranking import largest
from ..._fitted._documents import Documents
from ..._fitted._unwrap import FittedTopics
from ..._fitted._words import top_columns
from ...inspection._describe import topic_table
from ...inspection._matching import root_distributions
from .._layout import map_topics
from ._breakdowns import Breakdown
from ._documents import quote_documents
from ._words import N_WORDS, Vocabulary, describe_words, rounded

N_NEIGHBOURS = 4
N_SUMMARY_WORDS = 10
# Halves of a planted topic mostly score above this, and different topics up to about 0.6.
DUPLICATE_SIMILARITY = 0.65
# Smooth topics reach that by their rare words alone, so duplicates must share most top words too.
DUPLICATE_TOP_WORDS = 0.5


def describe_model(
    levels: list[Documents],
    parents: list[np.ndarray],
    breakdowns: dict[str, Breakdown],
    stability: np.ndarray | None,
    n_excerpts: int,
    mask: Callable[[str], str],
) -> dict[str, Any]:
    """``levels`` holds the documents as each level sees them. ``stability`` is the finest's."""
    finest = levels[-1]
    n_groups = sum(len(each.axis["names"]) for each in breakdowns.values())
    n_estimates = n_groups * sum(documents.topics.n_topics for documents in levels)
    vocabulary = Vocabulary(finest, len(levels), n_estimates, mask)
    described = []
    for level, documents in enumerate(levels):
        above = parents[level - 1].tolist() if level > 0 else None
        below = parents[level] if documents is not finest else np.empty(0)
        stabilities = np.full(documents.topics.n_topics, np.nan)
        if stability is not None and documents is finest:
            stabilities = stability.round(4)
        salient, word_lists = describe_words(documents, vocabulary)
        quoted = quote_documents(documents, breakdowns, n_excerpts, mask)
        topics = [
            {
                **figures,
                **word_lists[topic],
                "documents": quoted[topic],
                "stability": None if np.isnan(stabilities[topic]) else float(stabilities[topic]),
                "parent": above and above[topic],
                "children": np.flatnonzero(below == topic).tolist(),
            }
            for topic, figures in enumerate(_topic_figures(documents, mask))
        ]
        estimates = {tab: each.estimates(documents, mask) for tab, each in breakdowns.items()}
        described.append(
            {
                "storageKey": _storage_key(documents.topics),
                "edits": {"names": {}, "drop": [], "merge": []},
                "topics": topics,
                "salient": salient,
                "breakdowns": estimates,
            }
        )
    # Only now is every listed word in the vocabulary.
    for description, documents in zip(described, levels, strict=True):
        description["wordTopics"] = vocabulary.topics_of_words(documents)

    model = finest.topics
    return {
        "nDocuments": len(finest),
        "signed": bool(model.is_signed),
        "shareOf": "the squared coordinates" if model.is_signed else "all tokens",
        "weightsAreShares": model.is_probabilistic or model.has_embeddings,
        "hasTexts": finest.texts is not None,
        "levels": described,
        "breakdowns": {tab: each.axis for tab, each in breakdowns.items()},
        **vocabulary.describe(),
    }


def _topic_figures(documents: Documents, mask: Callable[[str], str]) -> list[dict[str, Any]]:
    topics = documents.topics
    table = topic_table(topics, documents).to_dict("records")
    layout = map_topics(topics, documents.shares)
    words, frequent = topics.plain_words, top_columns(topics, N_SUMMARY_WORDS)
    # Not corrected for chance, as in match_topics, so that even a lone topic has neighbours.
    roots = root_distributions(topics.components[:, topics.modality_columns()])
    roots[topics.dead_topics] = 0
    similarities = np.minimum(np.abs(roots @ roots.T), 1)
    np.fill_diagonal(similarities, 0)

    top = [set(columns.tolist()) for columns in top_columns(topics, N_WORDS)]

    def are_duplicates(a: int, b: int) -> bool:
        n_needed = DUPLICATE_TOP_WORDS * min(len(top[a]), len(top[b]))
        return bool(similarities[a, b] >= DUPLICATE_SIMILARITY and len(top[a] & top[b]) > n_needed)

    def describe(topic: int, row: dict[str, Any]) -> dict[str, Any]:
        name = "" if topics.topic_names is None else str(topics.topic_names[topic])
        is_dead = topic in topics.dead_topics
        x, y, radius = rounded(np.r_[layout.positions[topic], layout.radii[topic]])
        return {
            "name": name,
            "label": f"topic {topic}" if name else mask(row["label"]),
            "summary": [] if is_dead else list(map(mask, words[frequent[topic]])),
            "share": round(float(documents.shares[topic]), 6),
            "nDocuments": row["n_documents"],
            "coherence": round(float(np.nan_to_num(row["coherence"])), 6),
            "exclusivity": round(row["exclusivity"], 6),
            "dead": is_dead,
            "junk": row["junk_reason"],
            "x": x,
            "y": y,
            "radius": radius,
            "neighbours": [
                {
                    "topic": other,
                    "similarity": round(float(similarities[topic, other]), 4),
                    "duplicate": are_duplicates(topic, other),
                }
                for other in largest(similarities[topic], N_NEIGHBOURS, above=0).tolist()
            ],
        }

    return [describe(topic, row) for topic, row in enumerate(table)]


def _storage_key(topics: FittedTopics) -> str:
    """Where a browser keeps a model's edits. Other topics, words or names give another key."""
    names = [] if topics.topic_names is None else topics.topic_names.tolist()
    digest = hashlib.sha256(ascii([topics.words.tolist(), names]).encode())
    digest.update(np.ascontiguousarray(topics.components.T).data)
    return f"sklearn-topics:edits:{digest.hexdigest()[:24]}"
