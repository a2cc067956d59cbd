"""Small census files in Statistics Canada's layouts."""

import zipfile

HEADER_2021 = (
    "CENSUS_YEAR,DGUID,ALT_GEO_CODE,GEO_LEVEL,GEO_NAME,TNR_SF,TNR_LF,DATA_QUALITY_FLAG,CHARACTERISTIC_ID,"
    "CHARACTERISTIC_NAME,CHARACTERISTIC_NOTE,C1_COUNT_TOTAL,SYMBOL,C2_COUNT_MEN+,SYMBOL,C3_COUNT_WOMEN+,SYMBOL,"
    "C10_RATE_TOTAL,SYMBOL,C11_RATE_MEN+,SYMBOL,C12_RATE_WOMEN+,SYMBOL"
)
SUBJECT = "Profile of Federal Electoral Districts (2013 Representation Order) (2247)"
HEADER_2016 = (
    f"CENSUS_YEAR,GEO_CODE (POR),GEO_LEVEL,GEO_NAME,GNR,GNR_LF,DATA_QUALITY_FLAG,ALT_GEO_CODE,DIM: {SUBJECT},"
    f"Member ID: {SUBJECT},Notes: {SUBJECT},Dim: Sex (3): Member ID: [1]: Total - Sex,"
    "Dim: Sex (3): Member ID: [2]: Male,Dim: Sex (3): Member ID: [3]: Female"
)


def profile_text(census, places):
    """`places` maps a geography code to {id: total or (total, men, women)}; None is a suppressed cell."""
    lines = [HEADER_2021 if census == 2021 else HEADER_2016]
    for code, cells in places.items():
        for number, cell in cells.items():
            values = cell if isinstance(cell, tuple) else (cell, None, None)
            if census == 2021:
                counts = ",".join(",x" if value is None else f"{value}," for value in values)
                lines.append(
                    f'2021,A{code},{code},District,Île-des-Sœurs,,,,{number},"  A, b",,{counts},,...,,...,,...'
                )
            else:
                counts = ",".join("x" if value is None else str(value) for value in values)
                lines.append(f'2016,{code},2,Île-des-Sœurs,,,,{code},"A, b",{number},,{counts}')
    return "\n".join(lines) + "\n"


def zipped(path, members):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return path
