"""Writing a talk. Each format has a file here."""
