"""NanoString's RCC files, one for each sample."""

import csv
import re

import pandas as pd

from markerscope.core.cohort.draft import Draft, counted
from markerscope.core.errors import UserError, listed


def read_rcc(name: str, text: str) -> pd.Series:
    """One sample's counts. Probes that are not endogenous have their class before their name."""
    section = re.search(r"<Code_Summary>(.*)</Code_Summary>", text, re.DOTALL)
    if not section:
        raise UserError(f"{name} is an RCC file that is cut short: it has no whole Code_Summary.")
    counts: dict[str, float] = {}
    for row in csv.reader(section[1].splitlines()):
        if not any(map(str.strip, row)) or row[0] == "CodeClass":
            continue
        if len(row) < 4 or not re.fullmatch(r"[0-9]{1,15}(\.[0-9]+)?", row[3].strip()):
            raise UserError(f"{name} has a line with no count: {','.join(row)[:80]!r}. Export it again.")
        kind, probe = row[0].strip(), row[1].strip()
        if re.fullmatch(r"Endogenous\ds", kind):
            raise UserError(f"{name} is a PlexSet file, with several samples. Export a table from nSolver.")
        probe = probe if kind.startswith("Endogenous") else f"{kind}:{probe}"
        if probe in counts:
            raise UserError(f"{name} lists the probe {probe} twice. Export it again.")
        counts[probe] = float(row[3])
    if not counts:
        raise UserError(f"{name} is an RCC file with no counts.")
    return pd.Series(counts, name=re.sub(r"(?i)\.rcc$", "", name))


def gather(samples: list[pd.Series]) -> Draft:
    counts = pd.DataFrame(samples)
    if counts.index.has_duplicates:
        raise UserError(f"{listed(counts.index[counts.index.duplicated()])} is there twice. Remove one.")
    controls = counts.columns.str.match(r"[A-Za-z_]+\d?:")
    table = counts.reset_index(names="sample")
    draft = Draft("NanoString", table, measured=counts.columns[~controls].tolist(), kind="samples")
    draft.note(
        "rcc",
        f"Read {counted(len(samples), 'RCC file')}. The {controls.sum()} control and housekeeping probes "
        "stay as raw counts, for normalising, and are not markers.",
    )
    return draft
