"""Simulated example files, which the web page offers too."""
