import gzip
import io
import zipfile

import numpy as np
import pytest
from pytest import approx

from markerscope.core import UserError
from markerscope.core.cohort.readers.files import Upload
from markerscope.core.explore.enrichment import enrich
from markerscope.core.genes import sets as gene_sets
from markerscope.core.genes.sets import gene_ontology, read_gmt
from markerscope.data_samples.panels import VIRAL_GENES
from support.reference import cases
from support.shared import shared

TRAUMA = "AMD1 C3AR1 FLI1 GIMAP4 GPI GPR84 HLA-A29.1 LOC643373 MYLIP VAT1 MANBA SRXN1"
GMT = "first\tone\tTP53\tSELENOP\tCXCL8\nsecond\ttwo\tCXCL8\tGPI\tHK3\tBATF\nthird\t\tLY86\tTST\tJUP\n"


def library(content=GMT):
    return read_gmt(Upload("sets.gmt", content.encode() if isinstance(content, str) else content))


def zipped(**members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name.replace("_", "."), content)
    return buffer.getvalue()


@cases("enrichment", real=False)
def test_p_matches_phyper(case):
    for row, want in zip(case.data.itertuples(), case.expected["p"], strict=True):
        genes = [f"gene_{number}" for number in range(row.universe)]
        sets = library("\t".join(["set", "", *genes[: row.set_size]]) + "\n" + "\t".join(["all", "", *genes]))
        drawn = genes[row.set_size - row.overlap :][: row.list_size]
        assert enrich(drawn, sets).terms["p"][0] == approx(want, rel=1e-9)


def test_the_correction_counts_the_sets_that_hold_none_of_the_genes():
    result = enrich("TP53 SELENOP CXCL8", library())
    assert (result.tested, result.background) == (3, 9)
    assert result.terms["p"].tolist() == approx([1 / 84, 74 / 84])
    assert result.terms["q"].tolist() == approx([3 / 84, 1])
    assert result.terms["fold"][0] == approx(3)


def test_the_trauma_papers_genes_give_neutrophil_degranulation():
    result = enrich(TRAUMA, read_gmt(shared("data/formats/reactome_2025.gmt.gz")))
    best = result.terms.iloc[0]
    assert (best["name"], best["genes"]) == (
        "Neutrophil degranulation",
        ("C3AR1", "GPI", "GPR84", "MANBA", "VAT1"),
    )
    assert best["p"] == approx(1.135e-5, rel=5e-4)
    assert (len(result.genes), result.background) == (9, 11_886)
    assert set(result.left_out) == {"GIMAP4", "HLA-A29.1", "LOC643373"}


def test_the_background_limits_the_sets_and_the_list():
    result = enrich(
        "TP53 SEPP1 JUP 1-Mar xyzzy IFTAP", library(), background=["7157", "SELENOP", "GPI", "HK3", "CIT"]
    )
    assert result.terms[["name", "overlap", "size"]].to_numpy().tolist() == [["first", 2, 2]]
    assert result.terms["p"][0] == approx(1 / 6)
    assert (result.tested, result.renamed) == (2, {"SEPP1": "SELENOP"})
    assert result.left_out == {
        "JUP": "not in the background",
        "1-Mar": "could be MARCHF1 or MTARC1",
        "xyzzy": "not a known gene",
        "IFTAP": "in no set of sets.gmt",
    }


def test_a_gene_named_twice_counts_once_and_a_pathogens_gene_is_no_human_one():
    assert enrich("SEPP1 SELENOP selenop", library()).genes == ("SELENOP",)
    with pytest.raises(UserError, match=r"S100B \(in no set"):
        enrich("S100B", library(GMT + "HIV\t\tnef\tCD4\n"))


@pytest.mark.parametrize(
    "content",
    [
        gzip.compress(GMT.encode()),
        zipped(sets_gmt=GMT, readme_txt="About"),
        GMT.replace("\n", "\t\t\r\n").encode("utf-16"),
        ("\ufeffMy sets\n\n# a\tb\tc\n" + GMT.replace("first", '"first"').replace("\tGPI", "\t GPI\tGPI")),
        GMT.replace("SELENOP", "SEPP1").replace("TP53", "7157").replace("CXCL8", "CXCL8,1.0"),
        GMT.lower(),
        GMT.replace("\tone", '\t"one'),
    ],
    ids=["gzip", "zip", "excel", "untidy", "other names", "lower case", "stray quote"],
)
def test_a_gmt_file_reads_the_same_however_it_was_saved(content):
    genes = "TP53 SELENOP CXCL8 GPI"
    assert enrich(genes, library(content)).terms.equals(enrich(genes, library()).terms)


@pytest.mark.parametrize(
    ("content", "word"),
    [
        ("", "empty"),
        ("first\tTP53\tGPI\nsecond\tHK3\tBATF\n", "such as TP53"),
        (GMT.replace("second", ""), "Line 2"),
        (GMT.replace("\t", ","), "separated by tabs"),
        (gzip.compress(GMT.encode())[:-9], "cut short"),
        (zipped(a_gmt=GMT, b_gmt=GMT), "2 .gmt files"),
        (zipped(a_gmt=GMT * 100), "larger than"),
        (gzip.compress(GMT.encode() * 100), "larger than"),
    ],
    ids=["empty", "no description", "no name", "commas", "cut", "two", "large zip", "large gzip"],
)
def test_a_bad_gmt_file_is_refused_with_the_cause(content, word, monkeypatch):
    monkeypatch.setattr(gene_sets, "LARGEST_FILE", 2000)
    with pytest.raises(UserError, match=word):
        library(content)


def test_the_bundled_ontology_gives_genes_to_broader_terms():
    sets = gene_ontology()
    narrow, broad = (
        set(sets.gene_of[sets.term_of == np.flatnonzero(sets.terms == term)[0]])
        for term in ("neutrophil activation", "leukocyte activation")
    )
    assert narrow < broad
    assert "2022-07-01" in sets.credit
    result = enrich("IFIT1 IFIT3 MX1 OAS1 OAS2 RSAD2 ISG15")
    assert "defense response to virus" in result.significant["name"].tolist()
    assert result.distinct["genes"].is_unique


def test_a_small_panel_is_called_uninformative():
    assert (
        "can say very little" in enrich("DEFA4 BATF HK3 TGFBI LY86 HLA-DPB1", background=VIRAL_GENES).summary
    )
