"""Files, bundled data sets, and the way from a table to sparse rows."""
