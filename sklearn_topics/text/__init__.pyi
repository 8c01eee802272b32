from ._columns import ColumnSelector as ColumnSelector
from ._embed import EmbeddedTexts as EmbeddedTexts
from ._embed import embed as embed
from ._vectorizer import TopicVectorizer as TopicVectorizer
from ._weighting import EqualVarianceTransformer as EqualVarianceTransformer
from ._weighting import LogEntropyTransformer as LogEntropyTransformer
