"""Windows' rule, on Linux: a file that is open or mapped cannot be deleted, renamed or replaced.

Every test runs under it. Python imports this file in the processes that the tests start.
"""

import os
import sys
from contextlib import suppress
from pathlib import Path

# These do on Linux what they would not do on Windows.
EXEMPT_CALLERS = ("/filelock/", "/_pytest/", "/multiprocessing/")
EXEMPT_MAPS = (".safetensors",)  # transformers reads them on Windows, and does not map them


def held_files():
    held = set()
    for descriptor in Path("/proc/self/fd").iterdir():
        with suppress(OSError):
            if descriptor.is_file():
                held.add(str(descriptor.readlink()))
    for line in Path("/proc/self/maps").read_text(errors="replace").splitlines():
        if "/" in line and not line.endswith(EXEMPT_MAPS):
            held.add(line[line.index("/") :])
    return held


def whole_path(name, folder_descriptor):
    path = Path(os.fsdecode(name))
    if folder_descriptor not in (None, -1):
        path = Path(f"/proc/self/fd/{folder_descriptor}", path)
    return str(path.parent.resolve() / path.name)


def is_exempt():
    frame = sys._getframe(2)
    while frame.f_back and Path(frame.f_code.co_filename).is_relative_to(Path(os.__file__).parent):
        if frame.f_code.co_name == "opener" or "site-packages" in frame.f_code.co_filename:
            break
        frame = frame.f_back
    nameless_temporary_file = frame.f_code.co_name == "opener"
    return nameless_temporary_file or any(
        part in frame.f_code.co_filename for part in EXEMPT_CALLERS
    )


def refuse(event, arguments):
    if event not in ("os.remove", "os.rename"):
        return
    log = os.environ.get("TAF_TEST_REFUSALS")
    if not log:
        return
    half = len(arguments) // 2  # the names, and then the descriptors of their folders
    paths = [whole_path(*pair) for pair in zip(arguments[:half], arguments[half:], strict=True)]
    held = [
        file
        for file in held_files()
        if any(file == path or file.startswith(f"{path}/") for path in paths)
    ]
    if held and not is_exempt():
        with Path(log).open("a") as file:
            print(f"{event} while {held[0]} is open", file=file)
        raise PermissionError(13, "The file is being used by another process", held[0])


if sys.platform == "linux":
    sys.addaudithook(refuse)
