"""The methods that a searched formula is compared with."""
