"""The interactive page."""

import html
import os
from pathlib import Path
from typing import Any, Self

from ..._core._validation import check_integer
from ..._fitted._documents import Documents
from ..._fitted._unwrap import unwrap
from ...inspection._prevalence import prevalence_table
from ._html import render_page
from ._topics import describe_model, describe_prevalence

NOTEBOOK_HEIGHT = 860


class TopicExplorer:
    """An interactive page for reading, searching and naming a model's topics.

    Build it with :meth:`from_estimator`. It shows itself in a notebook, and :meth:`save` writes
    it as one HTML file that needs no network or server.

    A saved page holds no document's text unless you ask for it. A notebook shows excerpts, with
    contact details and long numbers masked.

    Parameters
    ----------
    data : dict
        What the page shows, as :meth:`from_estimator` prepares it.

    Examples
    --------
    >>> from sklearn_topics import GibbsLDA
    >>> from sklearn_topics.datasets import make_topics
    >>> corpus = make_topics(n_topics=4, random_state=0)
    >>> model = GibbsLDA(4, random_state=0).fit(corpus.data)
    >>> TopicExplorer.from_estimator(model, corpus.data, feature_names=corpus.feature_names)
    <TopicExplorer of 4 topics in 1,000 documents>
    """

    __module__ = "sklearn_topics.plot"

    def __init__(self, *, data: dict[str, Any]) -> None:
        self.data = data

    @classmethod
    def from_estimator(
        cls,
        model: Any,
        X: Any,
        *,
        groups: Any = None,
        freq: str | None = None,
        bins: Any = None,
        n_excerpts: int = 6,
        title: str = "Topic explorer",
        feature_names: Any = None,
    ) -> Self:
        """Build the page for a model and its documents.

        Parameters
        ----------
        model : estimator
            A fitted topic model, ours or scikit-learn's, or a Pipeline or fitted search that
            holds one.
        X : documents
            Whatever ``model`` takes. Shares, coherence and top documents come from these. A row
            of a matrix is shown as its commonest words.
        groups : array-like of shape (n_documents,) or str, optional
            Each document's group, number or date, or the name of a column of ``X``. If given,
            the page shows prevalence by group or over time.
        freq, bins : optional
            Gather dates or numbers, as in :func:`~sklearn_topics.inspection.topic_prevalence`.
        n_excerpts : int, default=6
            The number of top documents quoted for each topic. With 0, the page holds no
            document's text, words or label.
        title : str, default="Topic explorer"
            The heading of the page.
        feature_names : array-like of str, optional
            The words, if the model does not know them.

        Returns
        -------
        TopicExplorer
        """
        n_excerpts = check_integer(n_excerpts, "n_excerpts", 0)
        documents = Documents(unwrap(model, feature_names), X)
        prevalence = None
        if groups is not None:
            table = prevalence_table(documents, groups, freq=freq, bins=bins)
            prevalence = describe_prevalence(table)
        elif freq is not None or bins is not None:
            raise ValueError("freq and bins need groups.")
        data = describe_model(documents, n_excerpts)
        return cls(data={"title": str(title), "prevalence": prevalence, **data})

    def to_html(self, *, documents: bool = False) -> str:
        """Return the page that :meth:`save` writes."""
        if documents:
            return render_page(self.data)
        topics = [{**topic, "documents": []} for topic in self.data["topics"]]
        return render_page({**self.data, "topics": topics})

    def save(self, path: str | os.PathLike[str], *, documents: bool = False) -> None:
        """Write the page as one HTML file.

        Parameters
        ----------
        path : str or path-like
            The file, which is replaced if it exists.
        documents : bool, default=False
            Whether to include excerpts of each topic's top documents.
        """
        Path(path).write_bytes(self.to_html(documents=documents).encode())

    def _repr_html_(self) -> str:
        # A frame keeps the page apart from the notebook, and from other explorers in it.
        return (
            f'<iframe srcdoc="{html.escape(self.to_html(documents=True))}" '
            f'title="Topic explorer" sandbox="allow-scripts allow-downloads allow-modals" '
            f'style="width: 100%; height: {NOTEBOOK_HEIGHT}px; box-sizing: border-box; '
            f'border: 1px solid #8884; border-radius: 8px"></iframe>'
        )

    def __repr__(self) -> str:
        n_topics, n_documents = len(self.data["topics"]), self.data["nDocuments"]
        return f"<TopicExplorer of {n_topics:,} topics in {n_documents:,} documents>"
