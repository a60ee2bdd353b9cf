"""What a folder holds, to show that nothing in it has changed."""


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}
