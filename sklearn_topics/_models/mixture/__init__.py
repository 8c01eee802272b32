"""The Dirichlet multinomial mixture, in which a document has one topic."""
