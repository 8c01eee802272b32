"""See a topic model: an interactive page, and Matplotlib plots in scikit-learn's style."""

from ._convergence import ConvergenceDisplay
from ._effects import TopicEffectsDisplay
from ._explorer._explorer import TopicExplorer
from ._map import TopicMapDisplay
from ._match import TopicMatchDisplay
from ._network import TopicNetworkDisplay
from ._prevalence import PrevalenceDisplay
from ._search_heatmap import SearchHeatmapDisplay
from ._top_words import TopWordsDisplay
from ._topic_count import TopicCountDisplay
from ._topic_words import WordContrastDisplay, WordsOverTimeDisplay
from ._tree import TopicTreeDisplay

__all__ = [
    "ConvergenceDisplay",
    "PrevalenceDisplay",
    "SearchHeatmapDisplay",
    "TopWordsDisplay",
    "TopicCountDisplay",
    "TopicEffectsDisplay",
    "TopicExplorer",
    "TopicMapDisplay",
    "TopicMatchDisplay",
    "TopicNetworkDisplay",
    "TopicTreeDisplay",
    "WordContrastDisplay",
    "WordsOverTimeDisplay",
]
