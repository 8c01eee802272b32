from ._embed import EmbeddedTexts as EmbeddedTexts
from ._embed import embed as embed
from ._log_entropy import EqualVarianceTransformer as EqualVarianceTransformer
from ._log_entropy import LogEntropyTransformer as LogEntropyTransformer
from ._vectorizer import TopicVectorizer as TopicVectorizer
