"""A mixture model that learns the clusters' shapes and the constraints' error rate together."""
