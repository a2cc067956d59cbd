import pytest

from forecast_platform_tests.sources.polls.markup import national, poll

NOT_POLLS = {
    "an election result": "General elections|Primary elections|2025 federal election|Election 2025|Election Day|"
    "Election results (final)|Results of the 2025 election|Élection fédérale de 2025|Résultats|Durham by-election|"
    "45th general election|Elections Canada|Official count|Popular vote|Élection partielle de Durham|Last election",
    "an average": "Polling average|Average of ten polls|7-day rolling average|Poll of polls|Moyenne des sondages|"
    "Weighted mean|March 2026 average|Polling avg.",
    "a projection": "Projection|Seat projection|Final forecast|338Canada",
}


@pytest.mark.parametrize("sample", ["–", "1,500", "19,641,663"])
@pytest.mark.parametrize("kind", NOT_POLLS)
def test_results_averages_and_projections_are_noted_and_not_read(read, kind, sample):
    names = NOT_POLLS[kind].split("|")
    reading = read(national(poll(), *(poll(name, sample=sample) for name in names)))
    assert ([found.firm for found in reading.polls], reading.rejects) == (["Firm A"], [])
    assert [note.reason for note in reading.notes if note.part == "row"] == [f"it is {kind}"] * len(names)


@pytest.mark.parametrize("sample", ["–", "1,500"])
def test_a_firm_may_have_such_a_word_in_its_name(read, sample):
    names = ["Election Research Group", "Average Joe Polling", "Results Matter Inc.", "Trend Research", "Forecast Lab"]
    names += [
        "2025 Canadian Election Study",
        "Birch (election day poll)",
        "Birch (3-day average)",
        "Electoral Calculus",
    ]
    names += ["Birch pre-election", "Primary Research", "Birch (MRP)"]
    assert {found.firm for found in read(national(*(poll(name, sample=sample) for name in names))).polls} == set(names)


@pytest.mark.parametrize("name", ["Clear Results", "Birch rolling average", "Daily Poll Tracker"])
def test_a_sample_size_settles_a_doubtful_name(read, name):
    assert [len(read(national(poll(), poll(name, sample=size))).polls) for size in ("900", "", "80,000")] == [2, 1, 1]
