"""The official voting results: table 11 has the ridings, and table 12 the candidates."""

from pathlib import Path

import pandas as pd

from forecast_platform.domain.calendar import Calendar, Election
from forecast_platform.domain.tables import Frames
from forecast_platform.sources.cells import is_blank
from forecast_platform.sources.results.affiliations import INCUMBENT_MARK, Affiliations
from forecast_platform.sources.results.counts import check_ridings, check_totals, count, result_frames
from forecast_platform.sources.results.ridings import check_map, riding_number
from forecast_platform.sources.spreadsheet import Sheet, read_sheet

RIDINGS_FILE = "table_tableau11.csv"
CANDIDATES_FILE = "table_tableau12.csv"
HEADINGS = {
    "name": "Electoral District Name/Nom de circonscription",
    "riding": "Electoral District Number/Numéro de circonscription",
    "electors": "Electors/Électeurs",
    "valid_votes": "Valid Ballots/Bulletins valides",
    "ballots": "Total Ballots Cast/Total des bulletins déposés",
    "candidate": "Candidate/Candidat",
    "votes": "Votes Obtained/Votes obtenus",
    "majority": "Majority/Majorité",
}


def read_official(folder: Path, election: Election, calendar: Calendar) -> Frames:
    """Read the pair of tables in a folder, each as a check on the other."""
    ridings = read_table_11(folder / RIDINGS_FILE, election)
    candidates = read_table_12(folder / CANDIDATES_FILE, election, calendar)
    check_totals(folder / CANDIDATES_FILE, candidates, ridings, "table 11")
    return result_frames(candidates, ridings, election.id, "official", election.map)


def read_table_11(path: Path, election: Election) -> pd.DataFrame:
    """Each riding's names and totals."""
    totals = ("electors", "valid_votes", "ballots")
    sheet = _read(path, "riding", "name", *totals)
    records: list[dict[str, object]] = []
    for row in sheet.rows:
        with sheet.reading(row):
            english, _, french = row.get("name").partition("/")
            counts = {column: count(sheet, row, column) for column in totals}
            if counts["valid_votes"] > counts["ballots"] or not counts["electors"]:
                raise ValueError("there are more valid votes than ballots, or no electors")
            names = {"riding_name": english, "riding_name_fr": french or english}
            records.append({"row": row.number, "riding": riding_number(row.get("riding")), **names, **counts})
    ridings = pd.DataFrame(records)
    check_ridings(path, ridings, election.map)
    return ridings


def read_table_12(path: Path, election: Election, calendar: Calendar) -> pd.DataFrame:
    """Each candidate's votes, with those whom the table gives a majority first."""
    sheet = _read(path, "riding", "candidate", "votes")
    rows = sorted(sheet.rows, key=lambda row: is_blank(row.get("majority")))
    parted = Affiliations(calendar).split([row.get("candidate") for row in rows])
    records = []
    for row, (name, affiliation) in zip(rows, parted, strict=True):
        with sheet.reading(row):
            riding, votes = riding_number(row.get("riding")), count(sheet, row, "votes")
            if not name:
                raise ValueError("the candidate is not named")
            records.append((riding, name, *affiliation, INCUMBENT_MARK in row.get("candidate"), votes))
    candidates = pd.DataFrame(records, columns=["riding", "candidate", "party", "independent", "incumbent", "votes"])
    check_map(path, set(candidates.riding), election.map)
    return candidates


def _read(path: Path, *required: str) -> Sheet:
    return read_sheet(path, required, {name: (both, both.split("/")[0]) for name, both in HEADINGS.items()})
