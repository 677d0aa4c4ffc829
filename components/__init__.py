"""Building blocks of the pages. They render results and compute no statistics."""
