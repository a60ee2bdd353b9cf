"""Icons, the style sheet and the sample talk."""
