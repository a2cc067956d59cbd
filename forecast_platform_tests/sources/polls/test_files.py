import datetime as dt
import io

import openpyxl
import pytest

from forecast_platform.domain.errors import InputError

HEADER = "firm,end_date,region,sample_size,LPC,CPC,NDP,BQ"
SHARES = {"LPC": 42.5, "CPC": 36, "NDP": 12, "BQ": 7}


def facts(reading):
    assert not reading.rejects
    return [(p.firm, str(p.end_date), p.region, p.sample_size, p.shares) for p in reading.polls]


def workbook(*rows):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for row in rows:
        book.active.append(row)
    book.save(file)
    return file.getvalue()


@pytest.mark.parametrize(
    "content",
    [
        f"{HEADER}\nLeger,2026-02-23,CA,1540,42.5,36,12,7\n",
        "Sondages\r\n\r\nFirme;Date de fin;Région;Échantillon;PLC;PCC;NPD;Bloc\r\n"
        "Léger;23 février 2026;Canada;1\xa0540;42,5 %;36 %;12 %;7 %\r\n".encode("cp1252"),
        "Pollster\tDate\tRegion\tn\tMark Carney's Liberals\tCon (%)\tNDP\tBQ\n"
        "LEGER Inc.\t2/23/2026\tnational\t1,540\t42.5\t36\t12\t7".encode("utf-16"),
        workbook(HEADER.split(","), ["Léger", dt.datetime(2026, 2, 23), "CA", 1540, 0.425, 0.36, 0.12, 0.07]),
        f"{HEADER},Undecided\nLeger,2026-02-23,CA,1540,34,28.8,9.6,5.6,20\n",
        f"{HEADER},Undecided,MoE,Lead,Days,Grade\nLeger,2026-02-23,CA,1540,42.5,36,12,7,14,2.5,6.5,3,9\n",
    ],
    ids=["plain", "french", "unicode text", "per cent cells", "of all respondents", "other columns"],
)
def test_every_form_gives_the_same_poll(read, content):
    assert facts(read(content)) == [("Léger", "2026-02-23", "CA", 1540, SHARES)]


ACROSS = (
    "{corner},Total,Québec,ON (n=600)\nLiberal,42.5,40,47\nConservative,36,20,39\nNDP,12,5,9\nBloc,7,31,-\n"
    "Unweighted n,1540,410,600\n"
)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("2026-02-23_leger.csv", ACROSS.format(corner="")),
        ("table.csv", "Federal vote\nFirm: Léger\nDate: February 20-23, 2026\n" + ACROSS.format(corner="Decided")),
        ("table.csv", ACROSS.format(corner="party") + "firm,Leger\nend_date,2026-02-23\n"),
        ("table.csv", "firm,end_date," + ACROSS.format(corner="x").strip().replace("\n", "\nLeger,2026-02-23,")),
    ],
)
def test_regions_across_the_top(read, name, content):
    reading = read(content, name=name)
    assert facts(reading) == [
        ("Léger", "2026-02-23", "CA", 1540, SHARES),
        ("Léger", "2026-02-23", "ON", 600, {"LPC": 47, "CPC": 39, "NDP": 9}),
        ("Léger", "2026-02-23", "QC", 410, {"LPC": 40, "CPC": 20, "NDP": 5, "BQ": 31}),
    ]
    assert [(p.breakdown, p.poll_sample_size) for p in reading.polls] == [(False, None), (True, 1540), (True, 1540)]


def test_an_ambiguous_date_is_refused_by_name_unless_its_column_settles_it(read):
    first = f"{HEADER}\nA,03/04/2026,CA,900,42.5,36,12,7\n"
    (reject,) = read(first).rejects
    assert (reject.row, "'03/04/2026' is ambiguous" in reject.reason) == (2, True)
    assert read(first + "A,25/04/2026,CA,900,42.5,36,12,7").polls[0].end_date == dt.date(2026, 4, 3)


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        ("A,2026-02-23,Mars,900,42,36,12,7", "region 'Mars'"),
        ("A,2026-02-23,99001,900,42,36,12,7", "region '99001'"),
        ("A,2026-02-23,ON,900,42,36,7,12", "BQ does not run in ON"),
        ("A,2026-02-23,CA,many,42,36,12,7", "sample size 'many'"),
        ("A,2026-02-23,CA,900,42,5,36,12,7", "more cells than headings"),
        ("A,1999-02-23,CA,900,42,36,12,7", "outside every cycle"),
        ("A,2026-02-23,CA,900,52,46,-8,7", "NDP: '-8'"),
    ],
)
def test_a_bad_row_is_listed_with_its_row_and_reason(read, line, reason):
    reading = read(f"{HEADER}\n\n{line}\nB,2026-02-23,CA,900,42,36,12,7")
    assert [poll.firm for poll in reading.polls] == ["B"]
    assert [(reject.row, reason in reject.reason) for reject in reading.rejects] == [(3, True)]


@pytest.mark.parametrize(
    ("text", "size"), [("1450.54285", 1451), ("1.450", 1450), ("~1 450 (LV)", 1450), ("757-852", 757), ("0", None)]
)
def test_sample_sizes(read, text, size):
    assert read(f"{HEADER}\nA,2026-02-23,CA,{text},42,36,12,7").polls[0].sample_size == size


def test_a_riding_column_outranks_the_region(read):
    assert read(f"{HEADER},riding\nA,2026-02-23,QC,900,42,36,12,7,24007").polls[0].region == "24007"


@pytest.mark.parametrize("heading", ["CFP", "Maverick", "Parti de l'avenir"])
def test_a_new_party_counts_under_other(read, heading):
    (poll,) = read(f"{HEADER},{heading}\nA,2026-02-23,CA,900,42,36,12,7,3").polls
    assert poll.shares["OTH"] == 3


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("firm,end_date,LPC\nA,2026-02-23,40", "no column headed region"),
        ("firm,end_date,region,Red\nA,2026-02-23,CA,40", "no party column"),
        ("firm,end_date,region,Grits,CPC,NDP\nA,2026-02-23,CA,45,38,14", "no LPC column: if 'Grits'"),
        ("firm,end_date,region,LPC,Liberal\nA,2026-02-23,CA,45,38", "two columns are headed LPC"),
        (ACROSS.format(corner=""), "no firm or date"),
    ],
)
def test_an_unreadable_file_is_refused(read, content, cause):
    with pytest.raises(InputError, match=cause):
        read(content)


@pytest.mark.parametrize(
    ("mid", "end", "known", "election"),
    [
        ("2025-03-01", "2025-03-02", "2025-03-06", "2025"),
        ("2025-04-25", "2025-04-26", "2025-04-27", "2025"),
        ("2025-04-27", "2025-04-27", "2025-04-27", "2025"),
        ("2025-04-28", "2025-04-28", "2025-04-28", "2025"),
        ("2025-04-29", "2025-04-30", "2025-05-04", "46"),
    ],
)
def test_a_middle_day_is_known_late_but_by_the_eve(read, mid, end, known, election):
    (poll,) = read(f"firm,mid_date,region,LPC,CPC\nA,{mid},CA,45,40").polls
    assert (str(poll.end_date), str(poll.known_date), poll.election) == (end, known, election)


def test_a_poll_is_known_from_its_publication(read):
    (poll,) = read("firm,end_date,published,region,LPC,CPC\nA,2026-02-01,2026-02-09,CA,45,40").polls
    assert poll.known_date == dt.date(2026, 2, 9)
