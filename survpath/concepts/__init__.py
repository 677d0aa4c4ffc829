"""Profiles: the groups of patients who share findings, by formal concept analysis."""
