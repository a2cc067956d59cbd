"""The failures that a user can put right."""

import errno
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pydantic import ValidationError


class ForecastError(Exception):
    """A failure whose one-line message says all that the user needs; it is shown without a traceback."""

    @staticmethod
    def of(error: OSError) -> "ForecastError":
        """Word a failure of the file system."""
        place = f"{error.filename}: " if error.filename else ""
        if error.errno in (errno.ENOSPC, errno.EDQUOT):
            return ForecastError(f"{place}the disk is full; free some space (store/ in the home can go) and run again")
        return ForecastError(f"{place}{error.strerror or error}")


class InputError(ForecastError):
    """A missing or malformed input. The message names the file, the row where there is one, and the cause."""

    def __init__(self, file: Path | str, cause: str, row: int | None = None) -> None:
        super().__init__(file, cause, row)
        self.file, self.cause, self.row = file, cause, row

    def __str__(self) -> str:
        place = self.file if self.row is None else f"{self.file}, row {self.row}"
        return " ".join(f"{place}: {self.cause}".splitlines())


def explain(error: "ValidationError") -> str:
    """Word pydantic's findings as one line that names each offending key."""
    findings = []
    for finding in error.errors():
        cause = "unknown key" if finding["type"] == "extra_forbidden" else finding["msg"].removeprefix("Value error, ")
        key = ".".join(str(part) for part in finding["loc"])
        findings.append(f"{key}: {cause}" if key else cause)
    return "; ".join(findings)
