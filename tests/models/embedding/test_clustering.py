import numpy as np
import pytest
from scipy.cluster import hierarchy
from scipy.spatial.distance import pdist, squareform
from sklearn.metrics import silhouette_score

from sklearn_topics._models.embedding._clustering import _judge_cuts, _silhouette
from sklearn_topics._models.embedding._merging import merge_by_linkage, merge_smallest


@pytest.mark.parametrize("seed", range(2))
def test_cuts_agree_with_scikit_learns_silhouette(seed):
    points = np.random.default_rng(seed).random((80, 2))
    tree = hierarchy.ward(points)
    cuts = _judge_cuts(tree, squareform(pdist(points)), 25)
    assert [cut[0] for cut in cuts] == list(range(25, 1, -1))
    for count, silhouette, evenness in cuts:
        labels = hierarchy.fcluster(tree, count, "maxclust")
        shares = np.bincount(labels) / len(labels)
        assert silhouette == pytest.approx(silhouette_score(points, labels))
        assert evenness == pytest.approx(np.sqrt(1 - shares @ shares))


def test_clusters_that_coincide_have_no_silhouette():
    assert _silhouette(np.zeros((2, 4)), np.array([0, 0, 1, 1]), np.array([2, 2])) == 0


def test_linkage_joins_the_closest_clusters_and_the_other_rule_the_smallest():
    angles = np.array([0, 0, 0.2, 0.2, 1, 3])
    embeddings = np.column_stack([np.cos(angles), np.sin(angles)]).astype(np.float32)
    labels = np.array([0, 0, 1, 1, 2, -1])
    assert merge_by_linkage(embeddings, labels, 2).tolist() == [0, 0, 0, 0, 1, -1]
    assert merge_smallest(embeddings, labels, 2).tolist() == [0, 0, 1, 1, 1, -1]
