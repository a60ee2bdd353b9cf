"""Captions in a browser: on phones, and in OBS. Nothing here needs Qt."""
