"""Models: each is a set of settings whose `fit` returns plain arrays that score queries."""
