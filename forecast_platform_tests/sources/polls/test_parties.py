import pytest

from forecast_platform.domain.errors import InputError

START = "firm,end_date,region,LPC,CPC,NDP"
DECIDED = {"LPC": 45, "CPC": 30, "NDP": 15, "BQ": 5, "GPC": 5}


def table(headings, figures, region="CA"):
    return f"{START},{headings}\nA,2026-02-23,{region},{figures}"


@pytest.mark.parametrize("headings", ["BLQ,GRN,Peoples", "Bloquistes,Verts,Populaire", "Bloc vote,Le Parti vert,PPC"])
def test_other_spellings_find_their_party(read, headings):
    (poll,) = read(table(headings, "44,33,12,7,3,1")).polls
    assert poll.shares == {"LPC": 44, "CPC": 33, "NDP": 12, "BQ": 7, "GPC": 3, "PPC": 1}


@pytest.mark.parametrize(
    ("headings", "figures", "cause"),
    [
        ("BLC,GPC,PPC", "44,33,12,7,3,1", "no BQ column: if 'BLC' is it"),
        ("BQ,Écolo,PPC", "44,33,12,7,3,1", "no GPC column: if 'Écolo' is it"),
        ("BQ,GPC,PPC,Sitting out", "40,30,10,6,3,1,10", "'Sitting out' that cannot be placed"),
        ("BQ,GPC,PPC,Other/undecided", "40,30,10,6,3,1,10", "'Other/undecided': split"),
    ],
)
def test_a_column_that_may_be_anything_is_refused_by_name(read, headings, figures, cause):
    with pytest.raises(InputError, match=cause):
        read(table(headings, figures))


def test_a_party_of_any_name_counts_under_other_where_none_is_missing(read):
    assert read(table("BQ,GPC,PPC,Prairie Party", "42,33,12,7,3,1,2")).polls[0].shares["OTH"] == 2


@pytest.mark.parametrize(
    ("headings", "figures"),
    [
        ("Undecided,Would not vote", "36,24,12,4,4,13,7"),
        ("Don't plan to vote", "36,24,12,4,4,20"),
        ("Non-voters", "36,24,12,4,4,20"),
        ("Ne voterait pas,Refus", "36,24,12,4,4,15,5"),
        ("Undecided,Won't vote", "36,24,12,4,4,20,9"),
        ("Undecided,Would not vote", "45,30,15,5,5,13,7"),
    ],
)
def test_those_who_name_no_party_are_taken_out(read, headings, figures):
    assert read(table(f"BQ,GPC,{headings}", figures)).polls[0].shares == DECIDED


def test_a_gap_that_may_be_the_undecided_or_the_omitted_parties_is_refused(read):
    (reject,) = read(table("undecided", "45,30,15,10")).rejects
    assert "or of decided voters without BQ, GPC, PPC" in reject.reason
    assert read(table("undecided,OTH", "45,30,15,10,0")).polls[0].shares["LPC"] == 50
    assert read(table("undecided", "45,30,15,10", "ON")).polls[0].shares["LPC"] == 50
