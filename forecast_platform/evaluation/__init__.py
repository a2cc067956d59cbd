"""Scores of past forecasts, and the swing baselines they are compared with."""
