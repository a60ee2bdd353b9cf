"""Which models to use, and keeping them on the disk."""
