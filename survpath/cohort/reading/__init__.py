"""From a file to a checked Cohort. `survpath.cohort.intake` is the way in."""
