"""Comparing groups of patients, and the arms of a treatment."""
