from ._log_entropy import LogEntropyTransformer as LogEntropyTransformer
from ._vectorizer import TopicVectorizer as TopicVectorizer
