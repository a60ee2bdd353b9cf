"""Simultaneous translation by anticipating the future. `docs/library.md` shows how to use it."""
