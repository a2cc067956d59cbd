"""The failures that a user can put right."""

from pathlib import Path

from pydantic import ValidationError


class ForecastError(Exception):
    """A failure whose one-line message says all that the user needs; it is shown without a traceback."""


class InputError(ForecastError):
    """A missing or malformed input. The message names the file, the row where there is one, and the cause."""

    def __init__(self, file: Path | str, cause: str, row: int | None = None) -> None:
        super().__init__(file, cause, row)
        self.file, self.cause, self.row = file, cause, row

    def __str__(self) -> str:
        place = self.file if self.row is None else f"{self.file}, row {self.row}"
        return " ".join(f"{place}: {self.cause}".splitlines())


def explain(error: ValidationError) -> str:
    """Word pydantic's findings as one line that names each offending key."""
    findings = []
    for finding in error.errors():
        cause = "unknown key" if finding["type"] == "extra_forbidden" else finding["msg"].removeprefix("Value error, ")
        key = ".".join(str(part) for part in finding["loc"])
        findings.append(f"{key}: {cause}" if key else cause)
    return "; ".join(findings)
