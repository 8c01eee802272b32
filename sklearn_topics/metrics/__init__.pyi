from ._coherence import coherence as coherence
from ._perplexity import perplexity as perplexity
from ._scorers import CoherenceScorer as CoherenceScorer
from ._structure import background_ratio as background_ratio
from ._structure import diversity as diversity
from ._structure import sparsity as sparsity
from ._structure import topic_kernels as topic_kernels
