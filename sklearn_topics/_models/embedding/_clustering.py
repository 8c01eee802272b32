"""The default reducer and clusterer. Neither needs numba, so a first fit is as quick as any."""

from typing import Any

import numpy as np
import scipy.sparse as sp
from scipy.cluster import hierarchy
from scipy.spatial.distance import squareform
from sklearn.cluster import KMeans
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.metrics import euclidean_distances

from ..._core._copies import copy_groups, first_of_each
from ..._core._corpus import Corpus
from ..._core._parallel import Workers
from ..._core._validation import check_integer, check_number, check_option, is_auto
from ..._core.linalg._dense import row_blocks, unit_rows
from ..._core.linalg._membership import membership
from ..._core.linalg._svd import rough_projections
from ._geometry import leading_axes

DEFAULTS: dict[str, dict[str, Any]] = {
    # UMAP's usual 15 neighbours. More steps or neighbours blur small subjects into large ones.
    "reducer": {"n_components": 50, "n_neighbors": 15, "n_iter": 8, "word_weight": 0.36},
    "clusterer": {"n_clusters": "auto", "n_init": 3},
}
# The words' LSI only ranks a few candidates, so a rough one will do.
_N_WORD_DIMENSIONS, _SVD_PASSES = 50, 3
# With more, words could bring in neighbours that are far off in meaning.
_CANDIDATES_PER_NEIGHBOUR = 4
# Cuts whose merits differ by this much count as tied. Less makes the count vary with the seed.
_TIE_TOLERANCE = 0.05
# The fewest and most points in Ward's tree, whose cost is quadratic in them.
_TREE_LEAVES = (1500, 4000)
# Texts with nearly the same words are copies only if their embeddings are this near too, which
# allows for a prefix such as "RT @name:". Each further meaning in a group takes another pass.
_COPY_COSINE, _MEANINGS_PER_GROUP = 0.7, 10
# Two topics of three documents. A corpus of fewer distinct ones has a topic for each of them.
_FEWEST_DISTINCT = 6


def check_settings(step: str, settings: dict[str, Any]) -> None:
    for name, value in settings.items():
        check_option(name, f"A setting of the default {step}", DEFAULTS[step])
        if name == "word_weight":
            check_number(value, f"{step}__{name}", 0)
        elif not (name == "n_clusters" and is_auto(value)):
            check_integer(value, f"{step}__{name}", 0 if name == "n_iter" else 1)


def distinct_documents(embeddings: np.ndarray, counts: sp.csr_array | None) -> np.ndarray:
    """The first of each set of copies, which would pass for a cluster; near ones need counts."""
    # Equal embeddings have equal projections, which finds copies even if no word was counted.
    rows = first_of_each(np.einsum("nd,d->n", embeddings, np.cos(np.arange(embeddings.shape[1]))))
    if counts is not None:
        groups, kept = copy_groups(Corpus.from_matrix(abs(counts[rows]))), []
        for _ in range(_MEANINGS_PER_GROUP):
            _, firsts, groups = np.unique(groups, return_index=True, return_inverse=True)
            kept.append(rows[firsts])
            cosines = np.einsum("nd,nd->n", embeddings[rows], embeddings[kept[-1][groups]])
            rows, groups = rows[cosines < _COPY_COSINE], groups[cosines < _COPY_COSINE]
        rows = np.sort(np.concatenate([*kept, rows]))
    return rows if len(rows) >= _FEWEST_DISTINCT else np.arange(len(embeddings))


def sample_size(n_documents: int, n_clusters: int | None) -> int:
    """How many documents to cluster. By the square root, the neighbour search costs linear time."""
    return min(n_documents, max(5000, int(50 * n_documents**0.5), 30 * (n_clusters or 0)))


def smooth_by_neighbours(
    embeddings: np.ndarray,
    counts: sp.csr_array,
    rng: np.random.Generator,
    workers: Workers,
    *,
    n_components: int,
    n_neighbors: int,
    n_iter: int,
    word_weight: float,
) -> np.ndarray:
    """Principal components, with each document averaged repeatedly with its nearest neighbours.

    Dense regions contract and the gaps between them widen, much as under UMAP. Words help to find
    the neighbours but stay out of the result, where they would divide a subject by language.
    """
    centred = embeddings - embeddings.mean(axis=0)
    points = unit_rows(centred @ leading_axes(centred, n_components, workers)[1].T)
    words = word_weight**0.5 * _word_coordinates(counts, rng, workers)
    graph = _neighbour_graph(points, words, n_neighbors, workers)
    for _ in range(n_iter):
        points = unit_rows(graph @ points)
    return points


def find_clusters(
    points: np.ndarray,
    n_topics: int | None,
    rng: np.random.Generator,
    *,
    n_clusters: Any,
    n_init: int,
) -> np.ndarray:
    """Labels by k-means. Ward's tree gives one of the starts, and the count unless it is given."""
    points = points.astype(np.float64)  # k-means++ is slower in float32.
    n_leaves = np.clip(len(points) // 4, *_TREE_LEAVES)
    leaves = points[rng.permutation(len(points))[:n_leaves]]
    # Rounding lets copies of a document coincide exactly.
    distances = np.sqrt(euclidean_distances(leaves, squared=True).round(8))
    tree = hierarchy.ward(squareform(distances, checks=False))
    n_distinct = 1 + int(np.count_nonzero(tree[:, 2]))
    n_clusters = n_topics if is_auto(n_clusters) else n_clusters
    if n_clusters is None:
        # A topic needs a few documents.
        most = min(n_distinct, max(len(leaves) // 3, 2), int(2 * len(points) ** 0.5))
        n_clusters = _best_count(tree, distances, most)
    # Any further clusters come from splitting these.
    n_clusters = min(n_clusters, n_distinct)

    members = membership(hierarchy.fcluster(tree, n_clusters, "maxclust") - 1)
    means = members @ leaves / members.sum(axis=1)[:, None]
    starts = [KMeans(len(means), init=means)] + [
        KMeans(n_clusters, random_state=seed) for seed in rng.integers(2**31, size=n_init - 1)
    ]
    return min((start.fit(points) for start in starts), key=lambda fit: fit.inertia_).labels_


def _word_coordinates(
    counts: sp.csr_array, rng: np.random.Generator, workers: Workers
) -> np.ndarray:
    """Unit rows from a rough LSI of the words that documents share."""
    occurs = (counts != 0).astype(np.float32)
    shared = np.flatnonzero(occurs.sum(axis=0) > 1)
    if not len(shared):
        return np.zeros((counts.shape[0], 0), np.float32)
    weights = Corpus.from_matrix(TfidfTransformer().fit_transform(occurs)[:, shared])
    coordinates, _ = rough_projections(weights, _N_WORD_DIMENSIONS, _SVD_PASSES, rng, workers)
    # The first axis is what all documents have in common.
    return unit_rows(coordinates[:, 1:])


def _neighbour_graph(
    points: np.ndarray, words: np.ndarray, n_neighbors: int, workers: Workers
) -> sp.csr_array:
    """Symmetric links from each point to its nearest, which include itself.

    A quarter are chosen whatever their words, or else a subject would come apart by language.
    Words help to choose the others.
    """
    n_points = len(points)
    k = min(round(n_points**0.5), n_neighbors)
    n_candidates, n_sure = min(_CANDIDATES_PER_NEIGHBOUR * k, n_points), -(-k // 4)

    def nearest(rows: slice) -> np.ndarray:
        cosines = points[rows] @ points.T
        candidates = np.argpartition(cosines, -n_candidates)[:, -n_candidates:]
        merits = np.take_along_axis(cosines, candidates, axis=1)
        np.put_along_axis(merits, merits.argsort()[:, -n_sure:], np.inf, axis=1)
        if words.size:  # einsum's empty sums are unsafe.
            merits += np.einsum("nd,ncd->nc", words[rows], words[candidates])
        return np.take_along_axis(candidates, merits.argsort()[:, -k:], axis=1).ravel()

    columns = np.concatenate(workers.map(nearest, row_blocks(n_points, points.size)))
    links = sp.csr_array(
        (np.ones(len(columns), np.float32), columns, k * np.arange(n_points + 1)),
        shape=(n_points, n_points),
    )
    return links + links.T


def _best_count(tree: np.ndarray, distances: np.ndarray, most: int) -> int:
    """The count of the cuts that have a good silhouette and divide evenly.

    The silhouette alone is content to split one remote group from all the rest.
    """
    if most < 2:
        return 1
    counts, silhouettes, evenness = np.array(_judge_cuts(tree, distances, most)).reshape(-1, 3).T
    merits = silhouettes * evenness
    if not (merits > 0).any():
        return 1
    # Where clusters overlap, many counts nearly tie and the best is a matter of chance, so take
    # their middle on a log scale. Where clusters are distinct, this is the best count itself.
    tolerance = _TIE_TOLERANCE * (1 - silhouettes[merits.argmax()]) + 1e-9
    weights = np.exp((merits - merits.max()) / tolerance) / counts
    return round(np.exp(np.average(np.log(counts), weights=weights)))


def _judge_cuts(
    tree: np.ndarray, distances: np.ndarray, most: int
) -> list[tuple[int, float, float]]:
    """The count, silhouette and evenness of each cut of the tree, from ``most`` clusters to 2."""
    finest = hierarchy.fcluster(tree, most, "maxclust")
    nodes, numbers = hierarchy.leaders(tree, finest)
    rows = dict(zip(nodes.tolist(), numbers - 1, strict=True))
    labels, n_leaves = finest - 1, len(finest)
    # Each cluster's mean distance to each leaf; a cluster that has been merged is infinitely far.
    sizes = np.bincount(labels)
    means = membership(labels) @ distances / sizes[:, None]
    cuts = []
    for count in range(len(nodes), 1, -1):
        evenness = np.sqrt(1 - np.square(sizes / n_leaves).sum())
        cuts.append((count, _silhouette(means, labels, sizes), evenness))
        step = n_leaves - count
        kept, gone = (rows[int(node)] for node in tree[step, :2])
        rows[n_leaves + step] = kept
        means[kept] = np.average(means[[kept, gone]], axis=0, weights=sizes[[kept, gone]])
        means[gone] = np.inf
        sizes[kept], sizes[gone] = sizes[kept] + sizes[gone], 0
        labels[labels == gone] = kept
    return cuts


def _silhouette(means: np.ndarray, labels: np.ndarray, sizes: np.ndarray) -> float:
    """The mean silhouette, from the mean distance of each cluster (row) to each point."""
    own, own_sizes = (labels, np.arange(len(labels))), sizes[labels]
    within = means[own] * own_sizes / np.maximum(own_sizes - 1, 1)
    others = means.copy()
    others[own] = np.inf
    between = others.min(axis=0)
    # Both are 0 where a point coincides with two clusters.
    scales = np.maximum(np.maximum(between, within), 1e-12)
    return float(np.mean((own_sizes > 1) * (between - within) / scales))
