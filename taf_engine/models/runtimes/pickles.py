"""Reading weights that were saved as pickles, in a way that can run none of their code.

torch does that for its ZIP format. It refuses the format from before torch 1.6, in which opus-mt is
published, so that one is read here. Such a file holds five pickles (a magic number, a version,
facts about the machine, the tensors, and the order of their storages), then each storage's length
and bytes. Its pickles can call only the stand-ins below, which make plain records.
"""

import math
import pickle
from collections import OrderedDict
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

import torch
from torch import Tensor

from taf_engine.errors import TafError, first_line

_ZIP_SIGNATURE = b"PK\x03\x04"
_MAGIC_NUMBER, _VERSION = 0x1950A86A20F9469CFC6C, 1001
_STORAGE_TYPES = {
    "BFloat16Storage": torch.bfloat16,
    "BoolStorage": torch.bool,
    "ByteStorage": torch.uint8,
    "CharStorage": torch.int8,
    "DoubleStorage": torch.float64,
    "FloatStorage": torch.float32,
    "HalfStorage": torch.float16,
    "IntStorage": torch.int32,
    "LongStorage": torch.int64,
    "ShortStorage": torch.int16,
}


def read_pickle(path: Path) -> dict[str, Tensor]:
    """The tensors by name. Tied ones share their memory."""
    try:
        with path.open("rb") as file:
            if file.peek().startswith(_ZIP_SIGNATURE):
                return dict(torch.load(file, map_location="cpu", weights_only=True))
            return _read_old_format(file, path.stat().st_size)
    except MemoryError, OSError:
        raise
    except Exception as error:  # a damaged pickle can raise almost anything
        raise TafError(
            f"{path.name} is damaged, or holds more than weights ({first_line(error)})"
        ) from error


class _View(NamedTuple):
    """A tensor, as a place in a storage."""

    storage: str
    offset: int
    shape: tuple[int, ...]
    strides: tuple[int, ...]


class _Unpickler(pickle.Unpickler):
    def __init__(self, file: BinaryIO) -> None:
        super().__init__(file, encoding="utf-8")
        self.dtypes: dict[str, torch.dtype] = {}

    def find_class(self, module: str, name: str) -> Any:
        match module, name:
            case "collections", "OrderedDict":
                return OrderedDict
            case "torch._utils", "_rebuild_tensor" | "_rebuild_tensor_v2":
                return lambda *arguments: _View(*arguments[:4])
            case "torch._utils", "_rebuild_parameter":
                return lambda view, *_: view
            case "torch", _ if name in _STORAGE_TYPES:
                return name
        raise pickle.UnpicklingError(f"it names {f'{module}.{name}'[:80]!r}")

    def persistent_load(self, identity: Any) -> str:
        kind, storage_type, key, _device, _length, part = identity
        if kind != "storage" or part is not None:
            raise pickle.UnpicklingError("it refers to something other than a whole storage")
        self.dtypes[key] = _STORAGE_TYPES[storage_type]
        return str(key)


def _read_old_format(file: BinaryIO, file_size: int) -> dict[str, Tensor]:
    if _Unpickler(file).load() != _MAGIC_NUMBER or _Unpickler(file).load() != _VERSION:
        raise ValueError("it does not begin as torch's files do")
    _Unpickler(file).load()  # the machine does not matter: storages are always little-endian
    unpickler = _Unpickler(file)
    views = unpickler.load()
    order = _Unpickler(file).load()
    storages = {key: _read_storage(file, unpickler.dtypes[key], file_size) for key in order}
    return {name: _tensor(view, storages[view.storage]) for name, view in views.items()}


def _read_storage(file: BinaryIO, dtype: torch.dtype, file_size: int) -> Tensor:
    header = file.read(8)
    size = int.from_bytes(header, "little") * dtype.itemsize
    if len(header) < 8 or size > file_size - file.tell():
        raise ValueError("it is cut short")
    storage = torch.empty(size, dtype=torch.uint8)
    file.readinto(storage.numpy())  # type: ignore[attr-defined]
    return storage.view(dtype)


def _tensor(view: _View, storage: Tensor) -> Tensor:
    # torch checks that the view lies within its storage. With a stride of 0 it could still fill
    # the memory.
    if math.prod(view.shape) > len(storage):
        raise ValueError("a tensor is larger than its storage")
    return storage.as_strided(view.shape, view.strides, view.offset)
