"""Read a fitted topic model, and search documents with it."""

from ._correlations import topic_correlations
from ._describe import describe_topics
from ._describe_documents import describe_documents
from ._effects import topic_effects
from ._group_words import words_by_group
from ._index import DocumentIndex
from ._matching import match_topics
from ._naming import name_topics
from ._novelty import novelty
from ._prevalence import topic_prevalence
from ._similar_words import similar_words
from ._stability import topic_stability
from ._top_documents import top_documents
from ._top_words import top_words
from ._word_topics import word_topics

__all__ = [
    "DocumentIndex",
    "describe_documents",
    "describe_topics",
    "match_topics",
    "name_topics",
    "novelty",
    "similar_words",
    "top_documents",
    "top_words",
    "topic_correlations",
    "topic_effects",
    "topic_prevalence",
    "topic_stability",
    "word_topics",
    "words_by_group",
]
