import pytest
from sklearn.base import clone

from sklearn_topics import DMM, ARTMTransformer, GibbsLDA, TopicModel, edit_topics
from sklearn_topics.regularizers import SeedWords

TEXTS = ["cat dog kitten", "bank loan rates", "comet orbit planet", "flour yeast oven"] * 20
SEEDS = {"space": ["comet"], 0: ["loan"], "pets": ["cat"]}


@pytest.mark.parametrize(
    "estimator",
    [
        *(kind(4, seed_words=SEEDS) for kind in (ARTMTransformer, GibbsLDA, DMM)),
        ARTMTransformer(4, seed_words=SEEDS, n_init=3),
        ARTMTransformer(4, regularizers=[("seeds", SeedWords(SEEDS))]),
    ],
)
def test_topics_carry_the_names_of_their_seeds(estimator):
    model = TopicModel(estimator, random_state=0).fit(TEXTS)
    assert model.predict(["bank", "orbit", "kitten"]).tolist() == [0, 1, 2]
    assert model.estimator_.topic_names_.tolist() == ["", "space", "pets", ""]

    edited = edit_topics(model, names={"space": "sky"}, drop=[0]).partial_fit(TEXTS[2::4])
    assert edited.get_feature_names_out()[:2].tolist() == ["sky", "pets"]
    assert edited.predict(["orbit", "kitten"]).tolist() == [0, 1]
    assert clone(model).fit(TEXTS).get_feature_names_out()[1] == "space"


def test_more_names_than_topics_is_an_error():
    with pytest.raises(ValueError, match="topic 2, but"):
        TopicModel(GibbsLDA(2, seed_words=SEEDS)).fit(TEXTS)
