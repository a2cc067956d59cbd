"""A case: the question that one run answers, and the key of its Dagster partition."""

import datetime as dt
from typing import Literal, Self
from urllib.parse import quote, unquote

from pydantic import Field, ValidationError, model_validator

from forecast_platform.domain.calendar import Entry
from forecast_platform.domain.errors import ForecastError, explain

BASELINE = "baseline"
MAX_DRAWS = 1_000_000
MAX_SEED = 2**31 - 1
_POSITIONAL = ("election", "as_of", "scenario")


class Case(Entry):
    """An election, an as-of date and a scenario. What is left unset comes from the home's settings."""

    election: str
    as_of: dt.date
    scenario: str = BASELINE
    election_day: dt.date | None = None
    draws: int | None = Field(default=None, ge=1, le=MAX_DRAWS)
    seed: int | None = Field(default=None, ge=0, le=MAX_SEED)
    polls: Literal["all", "wikipedia"] = "all"
    without: str | None = None
    """A part of the model to leave out, so that a backtest can show what it adds."""

    @model_validator(mode="after")
    def _looks_ahead(self) -> Self:
        if self.election_day and self.election_day < self.as_of:
            raise ValueError(f"election day {self.election_day} is before the as-of date {self.as_of}")
        return self

    @property
    def variant(self) -> str | None:
        """The name under which a deliberately weakened case is scored. Such a case is never published."""
        if self.without:
            return f"without_{self.without}"
        return "wikipedia_only" if self.polls == "wikipedia" else None

    @property
    def key(self) -> str:
        """For example `46 2027-01-02 baseline` or `2021 2021-09-19 baseline election_day=2021-09-20`."""
        options = self.model_dump(exclude_defaults=True, exclude=set(_POSITIONAL))
        words = [self.election, str(self.as_of), quote(self.scenario, safe="")]
        return " ".join(words + [f"{name}={value}" for name, value in options.items()])

    @classmethod
    def parse(cls, key: str) -> Self:
        """Read a partition key, which a user may have typed into the Dagster UI."""
        words = key.split()
        fields = dict(zip(_POSITIONAL, (unquote(word) for word in words if "=" not in word), strict=False))
        fields |= dict(word.split("=", 1) for word in words if "=" in word)
        try:
            return cls.model_validate(fields)
        except ValidationError as error:
            raise ForecastError(f"case {key!r} is not 'ELECTION AS-OF SCENARIO': {explain(error)}") from error
