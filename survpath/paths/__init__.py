"""Survival-path maps: cutoffs, the split rule and the tree."""
