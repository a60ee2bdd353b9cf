"""The fast path on a GPU: fixed shapes, a static cache and CUDA graphs."""
