"""The files that people keep in a folder, apart from what editors and desktops leave there."""

import re
from pathlib import Path

_STRAYS = {
    "a lock file": re.compile(r"~\$.*|\.~lock\..*|\.#.*"),
    "a backup or an unfinished copy": re.compile(r"#.*#|.*(~|\.(bak|tmp|swp|orig|part|crdownload|xlk))"),
    "left by the desktop": re.compile(r"thumbs\.db|desktop\.ini|__macosx|\.ds_store|icon\r"),
    "a hidden file": re.compile(r"\..*"),
    "a readme": re.compile(r"readme.*"),
}
LITTER = ("a lock file", "left by the desktop")
"""The kinds that come and go with nothing being saved."""


def stray(name: str) -> str | None:
    """What a file that nobody meant to be read is taken for."""
    return next((kind for kind, pattern in _STRAYS.items() if pattern.fullmatch(name.lower())), None)


def sort_files(folder: Path) -> tuple[list[Path], dict[Path, str]]:
    """The files in and under a folder that are to be read, and what each other file or folder was taken for."""
    saved, skipped = [], {}
    for path in sorted(folder.glob("*")):
        if kind := stray(path.name):
            skipped[path] = kind
        elif path.is_file():
            saved.append(path)
        elif path.is_dir() and not path.is_symlink():
            inner_saved, inner_skipped = sort_files(path)
            saved += inner_saved
            skipped |= inner_skipped
        else:
            skipped[path] = "a link to a folder, or to nothing"
    return saved, skipped


def saved_files(folder: Path) -> list[Path]:
    """The files in and under a folder that are to be read."""
    return sort_files(folder)[0]
