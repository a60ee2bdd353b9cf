"""Where captions go. The command line and the window share these."""
