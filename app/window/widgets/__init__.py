"""The parts of the window. They see only events and options."""
