"""Scoring the engine on a test set."""
