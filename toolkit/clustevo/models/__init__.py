"""Fitted models as plain arrays: transforms, mixtures, belief propagation and predictors."""
