"""From the profile's published counts to consistent targets at the population's scale.

Counts are randomly rounded, and each dimension has a universe of its own, so they cannot all be met as they stand.
Each dimension therefore gives only its shares, and these are applied to the size of its universe in the synthetic
population.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd

from forecast_platform.domain.errors import ForecastError
from forecast_platform.domain.groups import Band, Group, members
from forecast_platform.sources.census.codebook import CODEBOOK, Dimension
from forecast_platform.synthesis.households import household_fractions, household_range
from forecast_platform.synthesis.notes import Note

TOTALS = "population"
YOUTH_AGE = 15


class Control(NamedTuple):
    """One cell, with its share of its universe and that universe's size in each riding. An unknown share is NaN."""

    dimension: str
    category: str
    group: Group
    universe: Group
    households: bool
    shares: np.ndarray
    sizes: np.ndarray


class Controls(NamedTuple):
    """What a population has to match, and the records that are complete enough to match it with."""

    ridings: np.ndarray
    people: np.ndarray
    cells: list[Control]
    records: pd.DataFrame
    notes: list[Note]


def _attributes(dimension: Dimension) -> set[str]:
    named = {attribute for entry in dimension.categories.values() for attribute in entry.where}
    return named | ({"household_size"} if dimension.households else set())


def _ages(group: Group) -> Band:
    ages = group.get("age")
    return ages if isinstance(ages, Band) else Band()


def _shares(counts: pd.DataFrame, universe: pd.Series) -> pd.DataFrame:
    """Complete cells are their own denominator; where some are missing, the published universe is."""
    known = counts.sum(axis=1)
    total = known.where(counts.notna().all(axis=1), np.maximum(universe, known))
    return counts.div(total.where(total > 0), axis=0)


def _youth_shares(counts: pd.DataFrame, universe: pd.Series, dimension: Dimension, youth: pd.Series) -> pd.DataFrame:
    """Shares among those of 15 and over, who are the fraction `youth` of everyone.

    Where the categories tell ages apart, those wholly of 15 and over keep their counts. Elsewhere the profile does not
    say who the children are, and the shares for all ages stand in.
    """
    ages = {label: _ages(entry.where) for label, entry in dimension.categories.items()}
    older = [label for label, band in ages.items() if band.least >= YOUTH_AGE]
    if not older:
        return _shares(counts, universe)
    exhaustive = all(band.least >= YOUTH_AGE or band.below <= YOUTH_AGE for band in ages.values())
    return _shares(counts[older] if exhaustive else counts[older].assign(rest=np.nan), universe * youth)[older]


def _classifiable(records: pd.DataFrame, dimension: Dimension) -> np.ndarray:
    placed = np.any([members(records, entry.where) for entry in dimension.categories.values()], axis=0)
    if dimension.households:
        placed &= records["household_size"].notna().to_numpy()
    return placed | ~members(records, dimension.universe)


def _gaps(dimensions: dict[str, Dimension], used: dict[str, pd.DataFrame], lacking: set[str]) -> list[Note]:
    notes = []
    for name, dimension in dimensions.items():
        if dimension.unless:
            continue
        words = name.replace("_", " ").replace("*", " by ")
        coarser = [other for other in used if dimensions[other].unless == name]
        if name not in used:
            cause = "the microdata lacks it" if _attributes(dimension) & lacking else "the profile lacks it"
            instead = f"; matched {' and '.join(coarser).replace('_', ' ')} instead" if coarser else ""
            notes.append(Note("census controls", f"Not matched on {words}: {cause}{instead}.", "missing"))
        elif (absent := used[name].isna().to_numpy()).any():
            text = f"{absent.sum():,} of {absent.size:,} cells of {words} are absent or suppressed, and left free."
            notes.append(Note("census controls", text, "missing"))
    return notes


def reconcile(census_controls: pd.DataFrame, microdata: pd.DataFrame, fraction: float) -> Controls:
    """Decide which cells each riding is matched on, and at what size."""
    dimensions = CODEBOOK.dimensions_of(int(census_controls["census"].iloc[0]))
    wide = census_controls.pivot(index="riding", columns=["dimension", "category"], values="count")
    universes = census_controls.groupby(["riding", "dimension"])["universe"].first().unstack()

    def counts(name: str, categories: list[str]) -> pd.DataFrame:
        return wide.reindex(columns=pd.MultiIndex.from_product([[name], categories]))[name]

    totals = counts(TOTALS, list(CODEBOOK.figures))
    children = bool((microdata["age"] < YOUTH_AGE).any())
    covered = totals["population"]
    if not children:
        young = [
            label for label, entry in dimensions["age"].categories.items() if _ages(entry.where).below <= YOUTH_AGE
        ]
        under = totals["children"].fillna(counts("age", young).sum(axis=1, skipna=False)) / covered
        covered = covered * (1 - under.fillna(under.mean()).fillna(0))
    people = np.maximum(1, np.rint(fraction * covered.to_numpy())).astype(int)
    scale = people / covered

    lacking = {attribute for attribute in CODEBOOK.attributes if microdata[attribute].isna().all()}
    used: dict[str, pd.DataFrame] = {}
    for name, dimension in sorted(dimensions.items(), key=lambda item: item[1].unless is not None):
        if name not in universes or _attributes(dimension) & lacking:
            continue
        published = counts(name, list(dimension.categories))
        if children:
            shares = _shares(published, universes[name])
        else:
            shares = _youth_shares(published, universes[name], dimension, covered / totals["population"])
        if dimension.unless in used:
            shares.loc[used[dimension.unless].notna().all(axis=1)] = np.nan
        if shares.notna().any(axis=None):
            used[name] = shares

    complete = [microdata["age"].notna(), *(_classifiable(microdata, dimensions[name]) for name in used)]
    records = microdata[np.all(complete, axis=0)].reset_index(drop=True)
    if records.empty:
        raise ForecastError("no record of the census microdata has all the attributes that the profile is matched on")

    # People in institutions are in the population but in no household, so households are scaled up to hold them.
    households = universes.reindex(columns=[name for name in used if dimensions[name].households]).mean(axis=1)
    households *= scale * (totals["population"] / totals["private_population"].replace(0, np.nan)).fillna(1)
    records["households"] = household_fractions(
        records, children, households.sum() / (households * 0 + people).sum() if households.notna().any() else np.nan
    )
    if "household_size" in used:
        classes = [entry.where for entry in dimensions["household_size"].categories.values()]
        fewest, most = household_range(records, classes, used["household_size"].to_numpy())
        households = households.clip(people * fewest, people * most)

    def size(name: str) -> np.ndarray:
        dimension = dimensions[name]
        if dimension.households:
            return households.to_numpy()
        if not dimension.universe:
            return people.astype(float)
        sizes, ages = (scale * universes[name]).to_numpy(), _ages(dimension.universe)
        for source in filter(used.__contains__, ("age", "age*gender")):
            bands = {label: _ages(dimensions[source].categories[label].where) for label in used[source]}
            inside = [label for label, band in bands.items() if ages.least <= band.least and band.below <= ages.below]
            by_age = people * used[source][inside].to_numpy().sum(axis=1)
            sizes = np.where(np.isnan(by_age), sizes, by_age)
        return np.minimum(sizes, people)

    whole = np.ones(len(people))
    cells = [Control(TOTALS, "all ages" if children else "15 and over", {}, {}, False, whole, people.astype(float))]
    if households.notna().any():
        cells.append(Control(TOTALS, "households", {}, {}, True, whole, households.to_numpy()))
    for name, shares in used.items():
        dimension, sizes = dimensions[name], size(name)
        for label, share in shares.dropna(axis=1, how="all").items():
            group = dimension.universe | dimension.categories[str(label)].where
            cells.append(
                Control(name, str(label), group, dimension.universe, dimension.households, share.to_numpy(), sizes)
            )

    notes = _gaps(dimensions, used, lacking)
    if not children:
        text = "The microdata has nobody under 15, so the population is of ages 15 and over."
        notes.append(Note("census microdata", text, "assumed"))
    return Controls(wide.index.to_numpy(), people, cells, records, notes)
