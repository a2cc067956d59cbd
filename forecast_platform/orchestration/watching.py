"""What a refresh depends on, reduced to hashes that a sensor can compare from tick to tick."""

from pathlib import Path

from forecast_platform.domain.errors import ForecastError
from forecast_platform.orchestration.provisions import damaged_pages
from forecast_platform.orchestration.run import Run
from forecast_platform.orchestration.stage import Stage
from forecast_platform.orchestration.stages import known, readers
from forecast_platform.sources.unread import scenario_files
from forecast_platform.warehouse.store import digest, file_digest


def _files(run: Run, stages: tuple[Stage, ...]) -> list[Path]:
    files = [run.home.settings, run.home.specification]
    for stage in stages:
        try:
            files += stage.files(run) if stage.files else []
        except (ForecastError, OSError):  # The refresh reports it, and mending it changes the list of files.
            continue
    return [file for file in files if file.is_file()]


_OTHERS = tuple(stage for stage in (*readers.READERS, known.candidates, known.microdata) if stage is not readers.polls)


def glance(run: Run) -> str:
    """A cheap hash that changes whenever `inputs_digest` might."""
    files = {str(file): file.stat() for file in _files(run, (readers.polls, *_OTHERS))}
    stamps = {name: (status.st_size, status.st_mtime_ns) for name, status in files.items()}
    return digest([run.today, stamps, run.unread])


def _content(file: Path) -> str:
    try:
        return file_digest(file)
    except OSError as error:
        return str(error)


def _polls(run: Run) -> object:
    """The polls as read, so that an edit to a page that changes no poll changes nothing here."""
    try:
        entry, _ = readers.polls.fetch(run, {})
        problems = damaged_pages(run)
    except Exception as error:  # Whatever it is, the refresh must start, meet it too, and say so.
        return str(error)
    polls = entry.read("polls").drop(columns="revision").sort_values("poll_id")
    shares = entry.read("poll_shares").sort_values(["poll_id", "party"])
    rejects = entry.read("poll_rejects")
    from_files = rejects[~rejects.source.isin(entry.read("poll_pages").source)]
    return [[table.to_csv(index=False) for table in (polls, shares, from_files)], bool(problems)]


def inputs_digest(run: Run) -> str:
    """Changes with the date, the set of polls, any other file that the baseline reads, or the list of unread ones."""
    return digest([run.today, _polls(run), {str(file): _content(file) for file in _files(run, _OTHERS)}, run.unread])


def scenario_digests(run: Run) -> dict[str, str]:
    """Each scenario file of the home, by name."""
    return {file.stem: _content(file) for file in scenario_files(run.home)}
