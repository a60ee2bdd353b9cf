"""Running transformers' modules: in ONNX Runtime, in torch, and as CUDA graphs."""
