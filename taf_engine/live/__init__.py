"""Playing an input through the engine. This package is the only owner of threads and queues."""
