"""Array statistics: arrays in, results out."""
