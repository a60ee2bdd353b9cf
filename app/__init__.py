"""The TAF Captions application: its commands and its window."""
