"""Parties, regions, elections, a person's attributes and the declared tables."""
