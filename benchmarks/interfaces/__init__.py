"""The same features through each interface, for `benchmarks.features`."""
