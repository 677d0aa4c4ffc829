"""Cohorts: reading, checking, examples, slices and groups."""
