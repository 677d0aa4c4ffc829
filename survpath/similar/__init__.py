"""Find the patients who were most like a given one."""
