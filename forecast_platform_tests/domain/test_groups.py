import pandas as pd
import pytest

from forecast_platform.domain.groups import in_group

PEOPLE = pd.DataFrame(
    {
        "region": ["MBSK", "MBSK", "QC", "ON"],
        "province": ["MB", "SK", "QC", "ON"],
        "gender": ["female", "male", "female", None],
        "age": [34, 35, 55, None],
        "income": [49_999.5, 50_000, 100_000, 99_999],
        "education": ["none", "college", "high_school", None],
    }
)


@pytest.mark.parametrize(
    ("dimension", "category", "expected"),
    [
        ("all", "CA", [0, 1, 2, 3]),
        ("region", "MBSK", [0, 1]),
        ("region", "SK", [1]),
        ("age", "18-34", [0]),
        ("income", "50000-99999", [1, 3]),
        ("gender*age", "female*55+", [2]),
        ("education", "none|high_school", [0, 2]),
    ],
)
def test_who_is_in_a_crosstab_group(dimension, category, expected):
    assert PEOPLE.index[in_group(PEOPLE, dimension, category)].tolist() == expected
