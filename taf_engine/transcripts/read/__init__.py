"""Reading users' files. Each transcript format has a file here."""
