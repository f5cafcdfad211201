"""Label sequences: constraints, Viterbi search and marginal probabilities."""
