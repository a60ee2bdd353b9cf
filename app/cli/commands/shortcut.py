"""`taf shortcut`: an entry in a Linux desktop's menu, by the freedesktop.org specification."""

import re
import sys
from importlib.resources import files

import platformdirs

from taf_engine.errors import TafError

NAME = "taf-captions"
_ENTRY = """[Desktop Entry]
Type=Application
Name=TAF Captions
Comment=Live translated captions
Exec={python} -P -m app.cli.main window %f
Icon={name}
Categories=AudioVideo;Accessibility;
"""


def shortcut(remove: bool) -> int:
    if sys.platform != "linux":
        raise TafError(
            "taf shortcut is for Linux desktops. Elsewhere, make a shortcut to the taf command."
        )
    data = platformdirs.user_data_path()
    entry = _ENTRY.format(python=_quoted(sys.executable), name=NAME)
    icon = (files("app.resources") / "icon.svg").read_text("utf-8")
    contents = {
        data / "applications" / f"{NAME}.desktop": entry,
        data / "icons/hicolor/scalable/apps" / f"{NAME}.svg": icon,
    }
    for path, text in contents.items():
        if remove:
            path.unlink(missing_ok=True)
        else:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text, "utf-8")
        print("Removed" if remove else "Wrote", path)
    return 0


def _quoted(argument: str) -> str:
    """The quoting of a command comes first, and then that of any value in the file."""
    in_command = re.sub(r'["`$\\]', r"\\\g<0>", argument)
    in_file = in_command.replace("\\", "\\\\").replace("%", "%%")
    return f'"{in_file}"'
