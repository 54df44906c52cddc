"""Small simulated tables, as the files that people save."""

import io

import numpy as np
import pandas as pd

from markerscope.core.cohort.load import Upload, load

N = 30
DIED = np.random.default_rng(0).permutation(np.arange(N) % 3 == 0)


def measured(seed):
    return np.random.default_rng(seed).lognormal(2, 0.6, N).round(2)


def whole(seed):
    return np.random.default_rng(seed).poisson(9, N)


def coded(event, other):
    return np.where(DIED, event, other)


def patients(**columns):
    ids = [f"{i:03}" for i in range(N)]
    plain = {"patient": ids, "died": coded("yes", "no"), "CRP": measured(1), "lactate": measured(2)}
    return pd.DataFrame(plain | columns)


def csv(table, name="t.csv", **how):
    text = table if isinstance(table, str) else pd.DataFrame(table).to_csv(index=False, **how)
    return Upload(name, text.encode())


def opened(table, **options):
    return load(csv(table), **options)


def workbook(sheets, engine="openpyxl", **how):
    content = io.BytesIO()
    with pd.ExcelWriter(content, engine=engine) as writer:
        for name, table in sheets.items():
            pd.DataFrame(table).to_excel(writer, sheet_name=name, index=False, **how)
    return Upload("t.xlsx", content.getvalue())


def logged(cohort, code):
    return " ".join(line.message for line in cohort.log if line.code == code)


def series_matrix(*, values=True, platform="GPL96"):
    """Four samples. The second lacks an age, so GEO shifts its other characteristics up."""
    lines = [
        ["!Series_title", "Simulated"],
        ["!Series_supplementary_file", "ftp://example.invalid/GSE1234_counts.tsv.gz"],
        ["!Sample_title", "a", "b", "c", "d"],
        ["!Sample_geo_accession", "GSM1", "GSM2", "GSM3", "GSM4"],
        ["!Sample_characteristics_ch1", "age: 50", "outcome: survived", "age: 70", "age: 61"],
        ["!Sample_characteristics_ch1", "outcome: died", "", "outcome: died", "outcome: survived"],
        ["!Sample_platform_id", *[platform] * 4],
        ["!series_matrix_table_begin"],
        ["ID_REF", "GSM1", "GSM2", "GSM3", "GSM4"],
        *[["1_at", "5.5", "6.5", "7.5", "6"], ["2_at", "1", "3", "2", "4.5"]] * values,
        ["!series_matrix_table_end"],
    ]
    return "".join("\t".join([key, *(f'"{cell}"' for cell in cells)]) + "\n" for key, *cells in lines)


def rcc(counts):
    rows = "".join(f"Endogenous,{gene},NM_1,{count}\n" for gene, count in counts.items())
    summary = f"CodeClass,Name,Accession,Count\n{rows}Positive,POS_A(128),ERCC,9000\n"
    return f"<Header>\nFileVersion,1.7\n</Header>\n<Code_Summary>\n{summary}</Code_Summary>\n"
