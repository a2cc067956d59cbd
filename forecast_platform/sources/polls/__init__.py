"""Polls and crosstabs, from Wikipedia and from files."""
