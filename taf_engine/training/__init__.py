"""Tuning models. Nothing live imports this."""
