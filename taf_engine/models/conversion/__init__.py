"""Making a download into what a runtime loads. It runs in child processes."""
