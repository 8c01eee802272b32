"""The ``PLSA`` estimator."""

from typing import Any

from ._base import EMTopicModel


class PLSA(EMTopicModel):
    """Probabilistic latent semantic analysis: maximum likelihood by EM, with no regularizers.

    Read more in the :ref:`manual <artm>`.

    Parameters
    ----------
    n_components : int, default=10
        The number of topics.
    init : "auto", "random" or array-like of shape (n_components, n_words), default="auto"
        The first topics. ``"auto"`` takes them from clusters of documents.
    n_init : int, default=1
        The number of fits whose :ref:`consensus <consensus>` is returned. Several make the topics
        depend much less on the seed. It has no effect with an ``init`` array, or on a warm start
        or ``partial_fit``.
    max_iter : int, default=100
        The most passes over the documents.
    max_doc_update_iter : int, default=10
        The inner iterations that find each document's mixture, in ``fit`` and ``transform``.
    tol : float, default=1e-3
        Stop when two passes in a row change the training perplexity by less than this share,
        or sooner if the topics begin to overfit. With 0, exactly ``max_iter`` passes are made.
    total_samples : int, default=None
        For ``partial_fit``: the number of documents in the corpus, to which each batch is
        scaled. By default, the number seen so far.
    half_life : float, default=None
        For ``partial_fit``: a document's weight halves each time that this many more have been
        seen, so that the topics follow recent text. By default nothing is forgotten.
    warm_start : bool, default=False
        Whether ``fit`` continues from the fitted topics.
    random_state : int, RandomState or Generator, default=None
        An int fixes the result, at any ``n_jobs``.
    n_jobs : int, default=-1
        The number of threads; -1 takes all cores.
    verbose : int, default=0
        Whether to show a progress bar.

    Attributes
    ----------
    components_ : ndarray of shape (n_components, n_words)
        Each topic's distribution over words.
    topic_totals_ : ndarray of shape (n_components,)
        The tokens in each topic.
    word_totals_ : ndarray of shape (n_words,)
        The tokens of each word.
    dead_topics_ : ndarray of int
        Topics that lost all their tokens. They show the corpus's word frequencies, and get
        weight 0.
    n_iter_ : int
        The passes made, counting on through warm starts and batches.
    history_ : dict of lists
        For each of them, the training ``"perplexity"`` under the topics that entered it.
    n_samples_seen_ : int
        The documents seen since the last ``fit``, with that fit's.
    n_features_in_ : int
        The number of words.
    feature_names_in_ : ndarray of str
        The columns of ``X``, if it was a data frame.

    See Also
    --------
    ARTMTransformer : The same solver with regularizers, for sparser and more distinct topics.

    Examples
    --------
    >>> from sklearn_topics import PLSA
    >>> from sklearn_topics.datasets import make_topics
    >>> X = make_topics(300, 200, 5, random_state=0).data
    >>> PLSA(5, random_state=0).fit_transform(X).shape
    (300, 5)
    """

    __module__ = "sklearn_topics"

    def __init__(
        self,
        n_components: int = 10,
        *,
        init: Any = "auto",
        n_init: int = 1,
        max_iter: int = 100,
        max_doc_update_iter: int = 10,
        tol: float = 1e-3,
        total_samples: int | None = None,
        half_life: float | None = None,
        warm_start: bool = False,
        random_state: Any = None,
        n_jobs: int | None = -1,
        verbose: int = 0,
    ) -> None:
        self.n_components = n_components
        self.init = init
        self.n_init = n_init
        self.max_iter = max_iter
        self.max_doc_update_iter = max_doc_update_iter
        self.tol = tol
        self.total_samples = total_samples
        self.half_life = half_life
        self.warm_start = warm_start
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.verbose = verbose
