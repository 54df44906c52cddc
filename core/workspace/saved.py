"""Everything that a visitor has opened, run, locked and tuned, as one versioned file."""

import io
from dataclasses import dataclass, field
from pathlib import Path
from zipfile import ZipFile

from pydantic import Field

from markerscope.core.cohort.cohort import Cohort
from markerscope.core.discovery.result import Discovery
from markerscope.core.discovery.results.permutation import Permutation
from markerscope.core.discovery.results.resplit import Resplit
from markerscope.core.discovery.results.sizes import SizeCurve
from markerscope.core.discovery.results.stability import Stability
from markerscope.core.errors import UserError
from markerscope.core.evaluation.cutoffs import Rule
from markerscope.core.evaluation.validation import Validation
from markerscope.core.recipe import Recipe
from markerscope.core.scoring.options import ScoringOptions
from markerscope.core.signature import Cutoffs, Signature
from markerscope.core.stored import Frozen, write_atomically
from markerscope.core.workspace.archive import ArchiveReader, ArchiveWriter
from markerscope.core.workspace.codec import Decoder, Encoder

SUFFIX = ".markerscope"

Analysis = Stability | Resplit | Permutation | SizeCurve | Validation
"""The results that `analyses` may hold. A file names each by its class, so these names can't change."""

_FORMAT = "markerscope.workspace"
VERSION = 1


class CutoffRule(Frozen):
    """How a score's cut-offs were set, which decides their corrected rates."""

    rule: Rule | None = None
    """None for cut-offs that were locked or set by hand."""
    prevalence: float | None = Field(default=None, gt=0, lt=1)
    """The user's own, in place of the cohort's."""


class Answers(Frozen):
    """What the user said when a signature could not score a cohort unaided."""

    options: ScoringOptions = ScoringOptions()
    reference: str | None = None
    """The name of an open cohort."""
    given_for: str = ""
    """The hash of the values that the latest answer was about."""


@dataclass
class SavedWork:
    """The field names, here and in every result that they reach, are the file format.

    A later release may add fields that have defaults; any other change needs a new version and a migration.
    """

    cohorts: dict[str, Cohort] = field(default_factory=dict)
    """By name, as shaped."""
    originals: dict[str, Cohort] = field(default_factory=dict)
    """By name, as opened: undoing a step replays the others on these."""
    active: str | None = None
    recipes: dict[str, Recipe] = field(default_factory=dict)
    """The recipe in use for each cohort name."""
    runs: list[Discovery] = field(default_factory=list)
    signatures: dict[str, Signature] = field(default_factory=dict)
    """Locked, loaded or typed, by name."""
    cutoffs: dict[str, Cutoffs] = field(default_factory=dict)
    """Those that the user tuned, by `Scores.key`."""
    analyses: dict[str, Analysis] = field(default_factory=dict)
    """Other slow results, under keys that hold all they depend on."""
    rules: dict[str, CutoffRule] = field(default_factory=dict)
    """By `Scores.key`, as `cutoffs` is."""
    answers: dict[str, Answers] = field(default_factory=dict)
    """By the signature's model and the table."""
    choices: dict[str, str] = field(default_factory=dict)
    """What pages are about: which score, which signature, which cohorts to validate on."""

    def to_bytes(self) -> bytes:
        buffer = io.BytesIO()
        with ZipFile(buffer, "w") as file:
            archive = ArchiveWriter(file)
            encoder = Encoder(archive)
            work = encoder.encode(self, SavedWork)
            archive.put_manifest({"format": _FORMAT, "version": VERSION, "work": work, **encoder.shared})
        return buffer.getvalue()

    @staticmethod
    def from_bytes(content: bytes) -> "SavedWork":
        if not content.startswith(b"PK"):
            raise UserError(f"This is not a workspace file. Choose one whose name ends in {SUFFIX}.")
        try:
            with ZipFile(io.BytesIO(content)) as file:
                return _read(ArchiveReader(file))
        except UserError:
            raise
        except Exception as error:  # damage can surface from zipfile, zlib, JSON, NumPy or pandas
            raise UserError(
                "This workspace file is damaged or incomplete. Use another copy of it."
            ) from error

    def save(self, path: str | Path) -> None:
        write_atomically(path, self.to_bytes())

    @staticmethod
    def load(path: str | Path) -> "SavedWork":
        try:
            return SavedWork.from_bytes(Path(path).read_bytes())
        except OSError as error:
            raise UserError(f"Can't read {path}: {error.strerror}.") from None


def _read(archive: ArchiveReader) -> SavedWork:
    manifest = archive.manifest()
    if manifest.get("format") != _FORMAT:
        raise UserError(f"This zip is not a workspace file. Choose one whose name ends in {SUFFIX}.")
    if manifest["version"] > VERSION:
        raise UserError("This workspace was saved by a newer markerscope. Upgrade to open it.")
    work: SavedWork = Decoder(archive, manifest).decode(manifest["work"], SavedWork)
    names = {name: name for name in work.cohorts}
    named = [{name: cohort.name for name, cohort in kept.items()} for kept in (work.cohorts, work.originals)]
    if named != [names, names] or work.active not in (*names, None):
        raise ValueError("The lists of cohorts disagree.")
    return work
