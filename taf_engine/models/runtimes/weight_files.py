"""The names of the files in which transformers saves weights."""

SAFETENSORS = "model*.safetensors"
PICKLES = "pytorch_model*.bin"
