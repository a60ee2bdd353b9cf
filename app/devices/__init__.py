"""Sound inputs."""
