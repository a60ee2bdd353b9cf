"""Captions on a screen: the overlay and the caption window."""
