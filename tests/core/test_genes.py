import pytest

from markerscope.core.genes.lists import measured_genes, split_genes
from markerscope.core.genes.symbols import resolve
from markerscope.data_samples.panels import VIRAL_GENES
from markerscope.data_samples.samples import SAMPLES

NAMES = {
    "NMRK1": ["C9orf95", "c9orf95"],
    "ATOSA": ["KIAA1370", "FAM214A"],
    "SELENOP": ["SEPP1"],
    "IFTAP": ["C11orf74"],
    "TP53": [7157, "7157.0", " tp53 ", "ENSG00000141510", "ENSG00000141510.17", "TP53|7157"],
    "HLA-DPB1": ["HLA.DPB1", "HLA_DPB1", "HLA–DPB1"],
    "IL1B": ["IL-1β", "IL-1B"],
    "SEPTIN2": ["SEPT2", "2-Sep", "02-Sep", "Sep-02", "2. Sept", "2021-09-02 00:00:00", "2-Sep-21", "44441"],
    "MARCHF7": ["7-Mar", "07. Mrz", "3/7/2021"],
    "SELENOF": ["15-Sep"],
    "MT-CO2": ["MT-CO2", 4513],
    None: ["HLA-A29.1", "IL1.1", "", float("nan"), None, "31-Mar", "IL-6_T1"],
}


@pytest.mark.parametrize("symbol", NAMES)
def test_names_resolve(symbol):
    assert resolve(NAMES[symbol]).symbols == [symbol] * len(NAMES[symbol])


def test_an_approved_symbol_wins_over_an_alias():
    symbols = ["GPI", *VIRAL_GENES]
    found = resolve([*symbols, "SEPP1"])
    assert found.symbols[:-1] == symbols
    assert (found.renamed, found.ambiguous) == ({"SEPP1": "SELENOP"}, {})


def test_ambiguous_names_are_not_guessed():
    found = resolve(["1-Mar", "1-Dec", "COX2"])
    assert found.symbols == [None] * 3
    assert [set(genes) for genes in found.ambiguous.values()] == [
        {"MARCHF1", "MTARC1"},
        {"DELEC1", "BHLHE40"},
        {"PTGS2", "MT-CO2"},
    ]


@pytest.mark.parametrize(
    "text",
    [
        "GPI\r\nHLA-A29.1\r\n\r\nVAT1\r\n",
        "GPI, HLA-A29.1 and VAT1.",
        'c("GPI","HLA-A29.1", "VAT1")',
        "GPI;HLA-A29.1\tVAT1\xa0GPI",
    ],
)
def test_lists_split_as_people_paste_them(text):
    assert split_genes(text) == ["GPI", "HLA-A29.1", "VAT1"]


def test_only_a_table_of_genes_has_measured_genes():
    assert set(measured_genes(SAMPLES["simulated-viral-prospective"].build())) == set(VIRAL_GENES)
    assert measured_genes(SAMPLES["simulated-trauma"].build()) == []
