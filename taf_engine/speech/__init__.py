"""Audio in; stable words and an unstable tail out."""
