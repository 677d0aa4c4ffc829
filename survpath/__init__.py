"""Survival-path mapping: how prognosis forks at each follow-up visit."""
