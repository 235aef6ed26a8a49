"""Rows as periods of time: zones, duplicates, running totals, joins and lags."""
