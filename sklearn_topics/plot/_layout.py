"""Where topics lie on the map that the explorer and the plots share."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import eigh
from scipy.spatial import KDTree

from .._core._parallel import Workers
from .._fitted._measures import as_distributions
from .._fitted._unwrap import FittedTopics

# About the part of the map that circles cover, and bounds on their radii. The map is 2 wide.
COVERAGE = 0.38
MIN_RADIUS, MAX_RADIUS = 0.008, 0.36
MAX_SEPARATION_STEPS = 400  # trades time against the last overlaps on a crowded map
# Pairs of topics are compared in blocks of this many words, which stay in the cache.
BLOCK_SIZE = 2**16


@dataclass(frozen=True)
class TopicMap:
    """Circles within the square from -1 to 1, and the divergences that placed them."""

    positions: np.ndarray
    radii: np.ndarray
    divergences: np.ndarray


def map_topics(topics: FittedTopics, shares: np.ndarray) -> TopicMap:
    """Place topics by classical scaling of their divergences, then part those that overlap."""
    phi = as_distributions(topics.components[:, topics.modality_columns()])
    divergences = pairwise_jensen_shannon(phi)
    return TopicMap(*fit_circles(classical_scaling(divergences), shares, COVERAGE), divergences)


def fit_circles(
    positions: np.ndarray, shares: np.ndarray, coverage: float
) -> tuple[np.ndarray, np.ndarray]:
    """Centres and radii of circles that cover about a part of the square and do not overlap."""
    radii = np.sqrt(4 * coverage * shares / np.pi)
    radii = np.maximum(radii * MAX_RADIUS / max(radii.max(), MAX_RADIUS), MIN_RADIUS)
    positions = positions * 2 * (1 - radii.mean()) / (np.ptp(positions, axis=0).max() or 1)
    positions = _separate(positions, radii)
    low, high = (positions - radii[:, None]).min(axis=0), (positions + radii[:, None]).max(axis=0)
    scale = min(1, 2 / (high - low).max())
    return scale * (positions - (low + high) / 2), scale * radii


def pairwise_jensen_shannon(phi: np.ndarray) -> np.ndarray:
    """The divergence in nats between every two distributions. A row of zeros is like no other."""
    n_topics = len(phi)
    by_word = np.ascontiguousarray(phi.T, np.float32)
    # x ln x is 0 at 0, and a floor spares the logarithm that case.
    entropies = -by_word * np.log(np.maximum(by_word, 1e-30))

    def from_earlier_topics(topic: int) -> np.ndarray:
        # Only the words that two topics share bring them closer than ln 2.
        used = np.flatnonzero(phi[topic] > 1e-12)
        overlaps = np.zeros(topic)
        step = BLOCK_SIZE // topic + 1
        for start in range(0, len(used), step):
            words = used[start : start + step]
            pooled = by_word[words, :topic]
            pooled += by_word[words, topic, None]
            pooled *= np.log(pooled)
            pooled += entropies[words, :topic]
            overlaps += pooled.sum(axis=0) + entropies[words, topic].sum()
        return np.maximum(np.log(2) - overlaps / 2, 0)

    divergences = np.zeros((n_topics, n_topics))
    with Workers(-1) as workers:
        for topic, row in enumerate(workers.map(from_earlier_topics, range(1, n_topics)), 1):
            divergences[topic, :topic] = divergences[:topic, topic] = row
    return divergences


def classical_scaling(distances: np.ndarray) -> np.ndarray:
    """Points in the plane whose distances are close to the given ones."""
    squares = np.square(distances)
    centred = squares - squares.mean(axis=0) - squares.mean(axis=1)[:, None] + squares.mean()
    values, vectors = eigh(-centred / 2)
    axes = (vectors * np.sqrt(np.maximum(values, 0)))[:, :-3:-1]
    # An eigenvector's sign is arbitrary, but the picture should not be.
    axes *= np.sign(axes[np.abs(axes).argmax(axis=0), range(axes.shape[1])])
    return np.pad(axes, [(0, 0), (0, 2 - axes.shape[1])])


def _separate(positions: np.ndarray, radii: np.ndarray) -> np.ndarray:
    """Push overlapping circles apart."""
    gap = 0.1 / np.sqrt(len(radii))
    # Circles that coincide, or lie on one line, need a direction in which to part.
    positions = positions + np.random.default_rng(0).normal(scale=1e-4, size=positions.shape)
    for _ in range(MAX_SEPARATION_STEPS):
        a, b = KDTree(positions).query_pairs(2 * radii.max() + gap, output_type="ndarray").T
        offsets = positions[a] - positions[b]
        distances = np.maximum(np.hypot(*offsets.T), 1e-12)
        overlaps = np.maximum(radii[a] + radii[b] + gap - distances, 0)
        if overlaps.max(initial=0) < gap / 4:
            break
        # The smaller circle gives way.
        pushes = offsets * (0.6 * overlaps / distances / (radii[a] + radii[b]))[:, None]
        np.add.at(positions, a, pushes * radii[b, None])
        np.subtract.at(positions, b, pushes * radii[a, None])
    return positions
