"""The catalogue, the store and the runtimes. Tensors stay in this package."""
