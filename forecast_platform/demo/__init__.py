"""A generated country with a known truth, written in the publishers' formats."""
