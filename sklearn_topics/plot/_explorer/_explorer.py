"""The interactive page."""

import html
import os
from importlib.util import find_spec
from pathlib import Path
from typing import Any, Self

from ..._core._optional import import_optional
from ..._core._validation import check_integer
from ..._fitted._documents import Documents
from ..._fitted._unwrap import unwrap_levels
from ...inspection._masking import mask_private
from ...inspection._stability import read_stability
from ._breakdowns import read_breakdowns
from ._data import describe_model
from ._html import render_page

# Pixels: enough for a topic's heading and its 30 words.
NOTEBOOK_HEIGHT = 900


class TopicExplorer:
    """An interactive page for reading, comparing, naming, merging and dropping topics.

    Build it with :meth:`from_estimator`. It shows itself in a notebook, and :meth:`save` writes
    it as one HTML file that needs no network or server.

    A saved page holds no document's text unless you ask for it. A notebook shows excerpts, with
    contact details and long numbers masked. See :ref:`explorer` for a tour.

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
        dates: Any = None,
        freq: str | None = None,
        bins: Any = None,
        cluster: Any = None,
        stability: Any = False,
        n_excerpts: int = 6,
        mask: bool = True,
        title: str = "Topic explorer",
        feature_names: Any = None,
    ) -> Self:
        """Build the page for a model and its documents.

        Parameters
        ----------
        model : estimator
            A fitted topic model, ours or scikit-learn's, or a Pipeline or fitted search that
            holds one. A :class:`~sklearn_topics.TopicTree` opens level by level.
        X : documents
            Whatever ``model`` takes. Counts, shares, coherence and top documents come from these.
            A row of a matrix is shown as its commonest words.
        groups : array-like of shape (n_documents,) or str, optional
            Each document's group, number or date, or the name of a column of ``X``. If given,
            the page compares the groups.
        dates : array-like of shape (n_documents,) or str, optional
            Each document's date or year, or the name of a column of ``X``. If given, the page
            shows the topics over time.
        freq : str, optional
            The period by which dates are grouped, such as ``"M"`` or ``"10Y"``, as in
            :func:`~sklearn_topics.inspection.topic_prevalence`.
        bins : int or array-like, optional
            Intervals by which the numbers in ``groups`` are grouped.
        cluster : array-like of shape (n_documents,) or str, optional
            Each document's author or source. The intervals then allow for one source's documents
            being alike, as in :func:`~sklearn_topics.inspection.topic_effects`.
        stability : bool or array-like of shape (n_topics,), default=False
            A result of :func:`~sklearn_topics.inspection.topic_stability`, to show beside each
            topic; or True to compute it, which takes about as long as five fits.
        n_excerpts : int, default=6
            The number of top documents quoted for each topic, in a notebook and in a page saved
            with ``documents=True``. With 0, neither holds any document's text or label.
        mask : bool, default=True
            Whether to hide contact details and long numbers in the excerpts, the vocabulary and
            the names of groups. Turn it off where they are the subject, as product codes may be.
        title : str, default="Topic explorer"
            The heading of the page.
        feature_names : array-like of str, optional
            The words, if the model does not know them.

        Returns
        -------
        TopicExplorer
        """
        n_excerpts = check_integer(n_excerpts, "n_excerpts", 0)
        (*coarser, finest), parents = unwrap_levels(model, feature_names)
        documents = Documents(finest, X)
        hide = mask_private if mask else str
        breakdowns = read_breakdowns(documents, groups, dates, freq, bins, cluster, hide)
        if not documents.shares.any():
            raise ValueError("No document in X has a word that the model knows.")
        levels = [*(Documents(topics, documents.X) for topics in coarser), documents]
        stability = read_stability(stability, finest, documents)
        data = describe_model(levels, parents, breakdowns, stability, n_excerpts, hide)
        return cls(data={"title": str(title), "masked": bool(mask), **data})

    @property
    def edits(self) -> dict[str, Any]:
        """The edits made on the page in a notebook, as arguments for ``edit_topics``.

        Apply them with ``edit_topics(model, **explorer.edits)``. This needs the extra
        ``notebook``; without it, export them from the page.
        """
        return self.edits_by_level[-1]

    @property
    def edits_by_level(self) -> list[dict[str, Any]]:
        """The same for each of a tree's ``levels_``. :attr:`edits` are those of the last."""
        import_optional("anywidget", "notebook")
        return [
            {
                "names": {int(topic): name for topic, name in edits["names"].items()},
                "drop": list(edits["drop"]),
                "merge": [list(members) for members in edits["merge"]],
            }
            for edits in (level["edits"] for level in self.data["levels"])
        ]

    def to_html(self, *, documents: bool = False) -> str:
        """Return the page that :meth:`save` writes.

        Parameters
        ----------
        documents : bool, default=False
            Whether to include excerpts of each topic's top documents.

        Returns
        -------
        str
        """
        if documents:
            return render_page(self.data)
        levels = [
            {**level, "topics": [{**topic, "documents": None} for topic in level["topics"]]}
            for level in self.data["levels"]
        ]
        return render_page({**self.data, "levels": levels})

    def save(self, path: str | os.PathLike[str], *, documents: bool = False) -> None:
        """Write the page as one HTML file, with any :attr:`edits` made in a notebook.

        The file always holds the vocabulary, and the names of the topics and groups.

        Parameters
        ----------
        path : str or path-like
            The file, which is replaced if it exists.
        documents : bool, default=False
            Whether to include excerpts of each topic's top documents, with their labels, groups
            and dates. Contact details and long numbers are masked, but people's names are not.
        """
        Path(path).write_bytes(self.to_html(documents=documents).encode())

    def _repr_html_(self) -> str:
        # A frame keeps the page apart from the notebook, and from other explorers in it. A sandbox
        # would deny it storage, so the page's own security policy is what confines it.
        return (
            f'<iframe srcdoc="{html.escape(self.to_html(documents=True))}" '
            f'title="{html.escape(self.data["title"])}" '
            f'style="width: 100%; height: {NOTEBOOK_HEIGHT}px; box-sizing: border-box; '
            f'border: 1px solid #8884; border-radius: 8px"></iframe>'
        )

    def _ipython_display_(self) -> None:
        from IPython.display import display

        display({"text/html": self._repr_html_(), "text/plain": repr(self)}, raw=True)
        if find_spec("anywidget"):
            from ._notebook import EditsChannel

            display(EditsChannel.into(self.data["levels"]))

    def __repr__(self) -> str:
        n_topics, n_documents = len(self.data["levels"][-1]["topics"]), self.data["nDocuments"]
        return f"<TopicExplorer of {n_topics:,} topics in {n_documents:,} documents>"
