"""The ``ARTMTransformer`` estimator."""

from dataclasses import replace
from typing import Any, Self

import numpy as np
from sklearn.utils.validation import check_is_fitted

from ..._core._dask import AnyCorpus
from ..._core._mixins import on_snapshot
from ..._core._modalities import Modalities
from ..._core._parallel import Workers
from ..._core._validation import check_integer, is_auto
from ...regularizers._base import CorpusScale, Regularizer, auto_multiple
from ...regularizers._phi import SeedWords, SmoothSparsePhi
from .._priors import DocumentPrior
from ._base import EMTopicModel
from ._family import ARTMFamily
from ._regularization import regularize_prior
from ._settings import (
    SHORTHANDS,
    NamedRegularizer,
    Settings,
    corpus_scale,
    has_stop_words,
    lacks_word,
    resolve_regularizers,
    seeds_of,
    word_weights,
)


class ARTMTransformer(EMTopicModel):
    """Additive regularization of topic models: EM, with criteria beside the likelihood.

    The defaults give sparse, distinct topics on corpora of any size, with no tuning. A number
    given for a τ means what it does in BigARTM. To search a τ on any corpus, give multiples of its
    automatic value, such as ``"0.5*auto"`` and ``"2*auto"``. Read more in the :ref:`manual <artm>`.

    Parameters
    ----------
    n_components : int, default=10
        The number of topics, background ones included.
    tau_phi : float or str, default="auto"
        Smooths the topics if positive and makes them sparse if negative; 0 is off.
        See :class:`~sklearn_topics.regularizers.SmoothSparsePhi`.
    tau_theta : float or str, default="auto"
        The same for the documents' mixtures.
        See :class:`~sklearn_topics.regularizers.SmoothSparseTheta`.
    tau_decorrelation : float or str, default="auto"
        Makes the topics differ. See :class:`~sklearn_topics.regularizers.DecorrelatePhi`.
    n_background_topics : int or "auto", default="auto"
        How many of the last topics are smoothed, to gather general words; the three τ act on
        the others. ``"auto"`` is 1 if any of the three is automatic, the corpus still has its stop
        words, and there are 5 or more topics, none seeded or given by ``init``; otherwise 0.
    regularizers : list of (str, regularizer), default=None
        More regularizers. Their parameters are searchable as ``name__tau`` and so on.
    seed_words : list of lists of str, or dict, default=None
        Words that the first topics, or the numbered ones, should be about.
        See :class:`~sklearn_topics.regularizers.SeedWords`.
        A dict may map names to words, and the first topics then carry those names.
    modality_weights : dict of str to float, default=None
        A factor for the counts of each modality; 1 for those not named. Columns have modalities
        if all their names have the form ``modality__word``.
    feature_names : array-like of str, default=None
        The name of each column, for seed words and modalities. :class:`TopicModel` sets it,
        and a data frame's columns serve too.
    diagnostics : bool, default=False
        Whether ``history_`` also follows ``"phi_sparsity"``, ``"theta_sparsity"``,
        ``"kernel_size"``, ``"kernel_purity"``, ``"kernel_contrast"``, ``"background_ratio"``
        and ``"diversity"``. They cost several times what a pass does.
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
        Each topic's distribution over words; with modalities, one for each.
    background_topics_ : ndarray of int
        The background topics.
    regularizers_ : dict of str to regularizer
        Every regularizer that acted, with ``"auto"`` resolved, by the parameter that sets it.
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
    PLSA : The same solver without regularizers.

    Examples
    --------
    >>> from sklearn_topics import ARTMTransformer
    >>> from sklearn_topics.datasets import make_topics
    >>> X = make_topics(300, 200, 5, random_state=0).data
    >>> model = ARTMTransformer(5, random_state=0).fit(X)
    >>> model.transform(X).shape
    (300, 5)
    >>> bool((model.components_ == 0).mean() > 0.5)
    True
    """

    __module__ = "sklearn_topics"
    _family = ARTMFamily

    background_topics_: np.ndarray

    def __init__(
        self,
        n_components: int = 10,
        *,
        tau_phi: float | str = "auto",
        tau_theta: float | str = "auto",
        tau_decorrelation: float | str = "auto",
        n_background_topics: int | str = "auto",
        regularizers: Any = None,
        seed_words: Any = None,
        modality_weights: Any = None,
        feature_names: Any = None,
        diagnostics: bool = False,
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
        self.tau_phi = tau_phi
        self.tau_theta = tau_theta
        self.tau_decorrelation = tau_decorrelation
        self.n_background_topics = n_background_topics
        self.regularizers = regularizers
        self.seed_words = seed_words
        self.modality_weights = modality_weights
        self.feature_names = feature_names
        self.diagnostics = diagnostics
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

    @on_snapshot
    def predict_modality(self, X: Any, modality: str) -> np.ndarray:
        """Predict one modality from the others, such as tags from text.

        Parameters
        ----------
        X : array-like or sparse matrix of shape (n_documents, n_words)
            Counts or weights. Those in the modality's own columns are ignored.
        modality : str
            The modality to predict.

        Returns
        -------
        ndarray of shape (n_documents, n_words_in_modality)
            Each document's distribution over the modality's columns, in their order.
        """
        check_is_fitted(self, "components_")
        corpus, dtype = self._read(X, reset=False)
        modalities = self._modalities()
        is_hidden = modalities.of_column == modalities.position(modality)
        others = corpus.weighted(~is_hidden[corpus.words])
        with Workers(self.n_jobs) as workers:
            mixtures = self._transform(others, workers)
        return np.einsum("dt,tw->dw", mixtures, self.components_[:, is_hidden]).astype(dtype)

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """The parameters; with ``deep``, also each of ``regularizers`` and its own."""
        parameters = super().get_params(deep)
        for name, regularizer in self._members().items() if deep else ():
            parameters.setdefault(name, regularizer)
            nested = regularizer.get_params().items()
            parameters.update({f"{name}__{key}": value for key, value in nested})
        return parameters

    def set_params(self, **parameters: Any) -> Self:
        """Set parameters, which may be any that ``get_params`` lists."""
        self.regularizers = parameters.pop("regularizers", self.regularizers)
        if replaced := {name: parameters.pop(name) for name in self._members() & parameters.keys()}:
            self.regularizers = [(name, replaced.get(name, old)) for name, old in self.regularizers]
        return super().set_params(**parameters)

    def _members(self) -> dict[str, Regularizer]:
        """The well-formed pairs of ``regularizers``. ``fit`` reports any others."""
        try:
            return {name: item for name, item in self.regularizers if isinstance(item, Regularizer)}
        except TypeError, ValueError:
            return {}

    def _modalities(self) -> Modalities:
        return Modalities.from_names(self._column_names(), self.n_features_in_)

    def _settings(self, corpus: AnyCorpus, dtype: type, resume: bool, share: float = 1) -> Settings:
        settings = super()._settings(corpus, dtype, resume)
        # After add_topics or a split, the background topics are no longer the last.
        if not (resume and self.n_background_topics in ("auto", len(self.background_topics_))):
            first = settings.n_topics - self._count_background_topics(corpus)
            self.background_topics_ = np.arange(first, settings.n_topics)
        background = self.background_topics_.tolist()
        parameters = {name: getattr(self, name) for name in _PARAMETERS}
        weights = word_weights(self.modality_weights, settings.modalities)
        own = np.array(corpus_scale(corpus, weights))
        earlier = getattr(self, "_scale", None)
        self._scale: Any = own if earlier is None else share * own + (1 - share) * earlier
        scale = CorpusScale(*self._scale.tolist())
        self.regularizers_ = resolve_regularizers(parameters, bool(background), scale)
        # A resumed fit places no seeds, but must refuse bad ones too.
        n_subjects = settings.n_topics - len(background)
        seeds_of(self.regularizers_.values(), settings.modalities, n_subjects)
        return replace(
            settings,
            word_weights=weights,
            regularizers=self._named_regularizers(settings.n_topics),
            background=background,
            diagnostics=bool(self.diagnostics),
        )

    def _update(self, corpus: AnyCorpus, workers: Workers) -> None:
        # In a sorted stream, the first subject's own name looks like a stop word.
        if is_auto(self.n_background_topics) and len(self.background_topics_):
            word = self.components_[self.background_topics_[0], : len(self.word_totals_)].argmax()
            if lacks_word(corpus, int(word), self.word_totals_):
                self.background_topics_ = self.background_topics_[:0]
        super()._update(corpus, workers)

    def _all_seed_words(self) -> list[Any]:
        regularizers = self.regularizers_.values()
        return [item.seed_words for item in regularizers if isinstance(item, SeedWords)]

    def _reserved_topics(self) -> list[int]:
        n_subjects = len(self.components_) - len(self.background_topics_)
        seeds = seeds_of(self.regularizers_.values(), self._modalities(), n_subjects)
        return [*self.background_topics_, *(topic for topic, _ in seeds)]

    def _count_background_topics(self, corpus: AnyCorpus) -> int:
        if not is_auto(self.n_background_topics):
            most = self.n_components - 1
            return check_integer(self.n_background_topics, "n_background_topics", 0, most)
        any_auto = any(auto_multiple(getattr(self, name)) is not None for name in SHORTHANDS)
        # Seeds may claim every topic, and given topics have their places already.
        is_seeded = any(isinstance(item, SeedWords) for item in self._members().values())
        is_free = self.seed_words is None and not is_seeded and isinstance(self.init, str)
        return int(any_auto and is_free and self.n_components >= 5 and has_stop_words(corpus))

    def _named_regularizers(self, n_topics: int) -> list[NamedRegularizer]:
        is_background = np.bincount(self.background_topics_, minlength=n_topics) > 0
        set_by = {name: name for name in SHORTHANDS if not is_auto(getattr(self, name))}
        set_by |= {name: f"{name}__tau" for name in self._members()}
        # Counts are weighted, and the automatic sparsing of φ is an amount of them.
        taus = {"tau_phi": self.tau_phi}
        taus |= {k: v.tau for k, v in self._members().items() if isinstance(v, SmoothSparsePhi)}
        weighted = {name for name, tau in taus.items() if auto_multiple(tau)}
        return [
            NamedRegularizer(name, regularizer, topics, set_by.get(name), name in weighted)
            for name, regularizer in self.regularizers_.items()
            if len(topics := regularizer._chosen_topics(is_background, name))
        ]

    def _store_prior(self, prior: DocumentPrior) -> None:
        super()._store_prior(prior)
        self._store_theta_coefficients()

    def _store_theta_coefficients(self) -> None:
        """They spare each ``transform`` the work. None if the regularizers have no such form."""
        self._theta_coefficients: np.ndarray | None = None
        self._theta_coefficients = self._fitted_prior().coefficients

    def _fitted_prior(self) -> DocumentPrior:
        prior = super()._fitted_prior()
        if self._theta_coefficients is not None:
            return replace(prior, coefficients=self._theta_coefficients)
        regularizers = self._named_regularizers(len(self.components_))
        return regularize_prior(prior, regularizers, self.n_iter_ - 1, self.topic_totals_)

    def _migrate(self, version: int) -> None:
        super()._migrate(version)
        if (coefficients := self.__dict__.pop("_mixture_terms", None)) is not None:
            has_additions = self.__dict__.pop("_has_mixture_additions")
            self._theta_coefficients = None if has_additions else coefficients
            self._scale = None


# Each batch of a stream reads them, and ``get_params`` is slow.
_PARAMETERS = list(ARTMTransformer().get_params())
