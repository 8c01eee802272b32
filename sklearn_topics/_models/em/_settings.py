"""What the solver is told, and how ARTM's parameters become regularizers and background topics."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from ..._core._corpus import Corpus
from ..._core._dask import AnyCorpus
from ..._core._modalities import Modalities
from ..._core._sample_weights import document_weights, scaled
from ..._core._seed_words import Seeds, seed_columns
from ..._core._validation import check_number
from ...regularizers import DecorrelatePhi, SeedWords, SmoothSparsePhi, SmoothSparseTheta
from ...regularizers._base import CorpusScale, Regularizer, auto_multiple, check_tau

SHORTHANDS = {
    "tau_phi": SmoothSparsePhi,
    "tau_theta": SmoothSparseTheta,
    "tau_decorrelation": DecorrelatePhi,
}
# Stop words hold about half of a text's tokens, and a filtered corpus's common words far fewer.
_STOP_WORD_SHARE = 0.15
# In the corpus's scale, a document counts as at most this many times the 90th percentile's size.
# That leaves nearly all of an ordinary corpus as it is, and a book among titles counts as a page.
_MOST_TIMES_USUAL = 10


class NamedRegularizer(NamedTuple):
    name: str
    regularizer: Regularizer
    topics: np.ndarray
    parameter: str | None  # by which the user set its τ, unless it is automatic
    follows_weights: bool = False  # whether τ is multiplied by each modality's weight


@dataclass(frozen=True, eq=False)
class Settings:
    """An estimator's parameters, checked and resolved. The defaults are PLSA's."""

    n_topics: int
    max_iter: int
    n_inner: int  # iterations for each document
    tol: float
    verbose: int
    dtype: type  # of the components
    modalities: Modalities
    word_weights: np.ndarray | None = None
    regularizers: Sequence[NamedRegularizer] = ()
    background: Sequence[int] = ()
    diagnostics: bool = False


def resolve_regularizers(
    parameters: Mapping[str, Any], has_background: bool, scale: CorpusScale
) -> dict[str, Regularizer]:
    """Checked copies with numeric τ, by the name of the parameter that sets each."""
    regularizers: dict[str, Regularizer] = {}
    for name, kind in SHORTHANDS.items():
        multiple = auto_multiple(tau := parameters[name])
        if check_tau(tau, name) if multiple is None else multiple:
            regularizers[name] = kind(tau)
    if has_background:
        regularizers |= _background_regularizers(bool(auto_multiple(parameters["tau_phi"])))
    if parameters["seed_words"] is not None:
        regularizers["seed_words"] = SeedWords(parameters["seed_words"])
    regularizers |= _check_pairs(parameters["regularizers"], {*parameters, *regularizers})
    return {name: item._resolved(name, scale) for name, item in regularizers.items()}


def corpus_scale(corpus: AnyCorpus, word_weights: np.ndarray | None) -> CorpusScale:
    """The means that automatic settings follow."""
    plain = corpus if isinstance(corpus, Corpus) else corpus.sample(0, np.random.default_rng(0))
    plain = scaled(plain, -1)
    entry, n_words = _robust_means(plain)
    if word_weights is None:
        return CorpusScale(entry, entry, n_words)
    return CorpusScale(entry, *_robust_means(weigh_words(word_weights, plain)))


def _robust_means(corpus: Corpus) -> tuple[float, float]:
    """The mean nonzero, and their mean number in a document. No giant document sets either."""
    sizes = np.array([np.diff(corpus.indptr), corpus.document_totals])
    is_filled = sizes.all(axis=0)
    sizes, weights = sizes[:, is_filled], document_weights(corpus)[is_filled]
    if not sizes.size:
        return 0.0, 1.0
    caps = _MOST_TIMES_USUAL * np.quantile(sizes, 0.9, axis=1, method="lower", keepdims=True)
    n_entries, n_tokens = np.average(np.minimum(sizes, caps), 1, weights).tolist()
    return n_tokens / n_entries, n_entries


def weigh_words(word_weights: np.ndarray, corpus: Any) -> Any:
    # Words that the vocabulary has just gained have no topics yet, so any weight will do.
    return corpus.weighted(word_weights.take(corpus.words, mode="clip"))


def _background_regularizers(push_general_words: bool) -> dict[str, Regularizer]:
    regularizers: dict[str, Regularizer] = {
        "background phi": SmoothSparsePhi(
            0.1, distribution="unigram", relative=True, topics="background"
        ),
        "background theta": SmoothSparseTheta(0.1, relative=True, topics="background"),
    }
    if push_general_words:
        regularizers["subject phi"] = SmoothSparsePhi(-0.1, distribution="unigram", relative=True)
    return regularizers


def _check_pairs(pairs: Any, taken: set[str]) -> dict[str, Regularizer]:
    regularizers: dict[str, Regularizer] = {}
    if not isinstance(pairs, list | tuple | None):
        pairs = [pairs]
    for pair in pairs or ():
        match pair:
            case (str(name), Regularizer() as regularizer):
                if "__" in name or name in taken or name in regularizers:
                    raise ValueError(
                        f"A regularizer cannot be named {name!r}: names must differ from one "
                        "another and from the model's parameters, and hold no '__'."
                    )
                regularizers[name] = regularizer
            case (str(), None):
                pass  # switched off, as a search may do
            case _:
                raise TypeError(
                    "regularizers must be a list of (name, regularizer) pairs, such as "
                    f"[('coherence', ImproveCoherence())], but it holds {pair!r}."
                )
    return regularizers


def seeds_of(regularizers: Iterable[Regularizer], modalities: Modalities, n_subjects: int) -> Seeds:
    """The seeds of all regularizers, with each topic once."""
    seeds: dict[int, np.ndarray] = {}
    for regularizer in regularizers:
        if isinstance(regularizer, SeedWords):
            seeds.update(seed_columns(regularizer.seed_words, modalities.feature_names, n_subjects))
    return list(seeds.items())


def word_weights(modality_weights: Any, modalities: Modalities) -> np.ndarray | None:
    if modality_weights is None:
        return None
    if not isinstance(modality_weights, Mapping):
        raise TypeError(
            f"modality_weights must be a dict from modality to weight, got {modality_weights!r}."
        )
    weights = np.ones(len(modalities.names), np.float32)
    for name, weight in modality_weights.items():
        parameter = f"modality_weights[{name!r}]"
        weights[modalities.position(name)] = check_number(weight, parameter, 0, 1e6)
    if not weights.any():
        raise ValueError("modality_weights are all 0, which leaves nothing to learn from.")
    return weights[modalities.of_column]


def lacks_word(batch: AnyCorpus, word: int, word_totals: np.ndarray) -> bool:
    """Whether the batch shows that a word is no stop word, however common it has been so far."""
    expected = batch.n_entries * word_totals[word] / word_totals.sum()
    found = batch.n_entries * batch.word_totals[word] / batch.word_totals.sum()
    # A true stop word's rate varies far less between subjects, and chance never goes so low.
    return bool(found + 1 < expected / 10)


def has_stop_words(corpus: AnyCorpus) -> bool:
    """Whether a few words hold many of the tokens and, unlike a subject's, are spread evenly."""
    totals, frequencies = corpus.word_totals, corpus.document_frequencies
    common = np.flatnonzero(frequencies > 0.3 * corpus.n_filled)
    shares = totals[common] / (totals.sum() or 1)
    if shares.sum() <= _STOP_WORD_SHARE:
        return False
    lengths = corpus.sample(0, np.random.default_rng(0)).document_totals
    lengths = np.quantile(lengths[lengths > 0], np.linspace(0.005, 0.995, 100))
    if_even = -np.expm1(-np.outer(shares, lengths)).mean(axis=1) * corpus.n_filled
    even = shares[frequencies[common] > 0.8 * if_even]
    return bool(len(even) <= 0.03 * np.count_nonzero(totals) and even.sum() > _STOP_WORD_SHARE)
