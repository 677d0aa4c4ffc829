"""Results as charts, tables and files. The dashboard and the exports draw the same descriptions."""
