"""The open sentence: its futures, its growing translations, and the guards on them."""
