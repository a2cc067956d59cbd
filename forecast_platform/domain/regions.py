"""Provinces, and the six regions that pollsters report."""

from typing import NamedTuple

NATIONAL = "CA"
TERRITORIES = "TER"
POLLING_REGIONS = ("ATL", "QC", "ON", "MBSK", "AB", "BC")
REGIONS = (*POLLING_REGIONS, TERRITORIES)
REGION_NAMES = {
    NATIONAL: "Canada",
    "ATL": "Atlantic",
    "QC": "Quebec",
    "ON": "Ontario",
    "MBSK": "Manitoba and Saskatchewan",
    "AB": "Alberta",
    "BC": "British Columbia",
    TERRITORIES: "Territories",
}


class Province(NamedTuple):
    """A province or territory. `number` is Statistics Canada's code, and the first two digits of its ridings."""

    code: str
    number: int
    name: str
    name_fr: str
    region: str


PROVINCES = {
    province.code: province
    for province in (
        Province("NL", 10, "Newfoundland and Labrador", "Terre-Neuve-et-Labrador", "ATL"),
        Province("PE", 11, "Prince Edward Island", "Île-du-Prince-Édouard", "ATL"),
        Province("NS", 12, "Nova Scotia", "Nouvelle-Écosse", "ATL"),
        Province("NB", 13, "New Brunswick", "Nouveau-Brunswick", "ATL"),
        Province("QC", 24, "Quebec", "Québec", "QC"),
        Province("ON", 35, "Ontario", "Ontario", "ON"),
        Province("MB", 46, "Manitoba", "Manitoba", "MBSK"),
        Province("SK", 47, "Saskatchewan", "Saskatchewan", "MBSK"),
        Province("AB", 48, "Alberta", "Alberta", "AB"),
        Province("BC", 59, "British Columbia", "Colombie-Britannique", "BC"),
        Province("YT", 60, "Yukon", "Yukon", TERRITORIES),
        Province("NT", 61, "Northwest Territories", "Territoires du Nord-Ouest", TERRITORIES),
        Province("NU", 62, "Nunavut", "Nunavut", TERRITORIES),
    )
}
PROVINCE_OF_NUMBER = {province.number: province.code for province in PROVINCES.values()}
REGION_OF_PROVINCE = {province.code: province.region for province in PROVINCES.values()}


def province_of(riding: int) -> str:
    """The province that a five-digit riding number lies in."""
    return PROVINCE_OF_NUMBER[riding // 1000]


def region_of(riding: int) -> str:
    """The polling region of a riding, or `TER`."""
    return REGION_OF_PROVINCE[province_of(riding)]
