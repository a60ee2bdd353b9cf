"""What plays into a run: sound, a transcript or a keyboard."""
