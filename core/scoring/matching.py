"""Finds the column that holds each of a signature's markers."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Mapping, Sequence

import pandas as pd

from markerscope.core.cohort.cohort import Cohort
from markerscope.core.errors import UserError, listed
from markerscope.core.scoring.options import MissingMarkers
from markerscope.core.scoring.replicates import with_replicates_merged
from markerscope.core.signature import Signature

_DASHES = str.maketrans(dict.fromkeys("\u2010\u2011\u2012\u2013\u2212", "-"))


def match_markers(
    markers: Sequence[str], cohort: Cohort, *, given: Mapping[str, str] | None = None
) -> dict[str, str]:
    """From each marker to its column: as `given`, by name, by name up to case and spacing, then by gene."""
    given = given or {}
    if unknown := [name for name in given if name not in markers]:
        raise UserError(f"The signature has no marker {listed(unknown)}. Its markers are {listed(markers)}.")
    cohort.require(list(given.values()))
    found = {name: name for name in markers if name in cohort.table.columns} | dict(given)
    for keys in (_spellings, _genes):
        if wanted := [name for name in markers if name not in found]:
            taken = set(found.values())
            free = [column for column in cohort.table.columns.tolist() if column not in taken]
            if keys is _genes and not all(_genes(markers)):
                break  # ALT and PCT are gene aliases too, but not among other laboratory values
            holders = defaultdict(list)
            for column, key in zip(free, keys(free), strict=True):
                holders[key].append(column)
            for name, key in zip(wanted, keys(wanted), strict=True):
                if key and len(holders[key]) > 1:
                    message = f"In {cohort.name}, {listed(holders[key])} could each be {name}. Say which."
                    raise MissingMarkers(message, wanted)
                if key and holders[key]:
                    found[name] = holders[key].pop()
    if missing := [name for name in markers if name not in found]:
        raise MissingMarkers(
            f"{cohort.name} lacks {listed(missing, 50)}, which the signature needs. A missing marker is "
            "never filled in. If it is there under another name, say which column holds it.",
            missing,
        )
    if len(set(found.values())) < len(found):
        raise MissingMarkers("One column can't stand for two markers. Give each its own.", list(given))
    return {name: found[name] for name in markers}


def shared_markers(markers: Sequence[str], cohort: Cohort) -> dict[str, str]:
    """As `match_markers`, for those of the markers that the cohort clearly has."""
    while True:
        try:
            return match_markers(markers, cohort)
        except MissingMarkers as error:
            markers = pd.Index(markers).difference(error.markers, sort=False).tolist()


def has_markers(signature: Signature, cohort: Cohort) -> bool:
    """Whether every marker is found without help."""
    if signature.origin.assay:
        cohort = with_replicates_merged(cohort, signature.markers)
    try:
        return bool(match_markers(signature.markers, cohort))
    except MissingMarkers:
        return False


def _spellings(names: Sequence[str]) -> list[str | None]:
    return [_spelling(name) for name in names]


def _spelling(name: str) -> str:
    """IL-6, il 6 and IL6 are one name. CD4+ and CD4-, or IL-1 2 and IL-12, are not."""
    text = " ".join(unicodedata.normalize("NFKC", name).translate(_DASHES).casefold().split())
    text = re.sub(r"(?<=\d)[ _-]+(?=\d)", "|", text)
    return re.sub(r"(?<=[^\W\d])-(?=\w)|[ _]", "", text)


def _genes(names: Sequence[str]) -> list[str | None]:
    from markerscope.core.genes.symbols import resolve

    return list(resolve(names).symbols)
