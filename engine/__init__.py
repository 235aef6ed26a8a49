"""Fit formulas to tables. A plain library: no HTTP, database or queue."""
