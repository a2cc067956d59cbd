"""The attributes that survey respondents and census records share.

Both kinds of record use these columns and values, so that a model estimated on one applies to the other:
`province`, `region`, `gender`, `age` (years), `education`, `income` (household, dollars a year), `language`,
`immigrant`, `visible_minority` and `indigenous`. An attribute that a source lacks is null.
"""

GENDERS = ("female", "male")
EDUCATION_LEVELS = ("none", "high_school", "college", "bachelor", "graduate")
LANGUAGES = ("english", "french")
VOTING_AGE = 18

# The lower edges of the bands that the election studies and the census microdata have in common.
INCOME_BAND_EDGES = (0, 30_000, 60_000, 90_000, 110_000, 150_000, 200_000)
INCOME_BAND_VALUES = (20_000, 45_000, 75_000, 100_000, 130_000, 175_000, 250_000)
