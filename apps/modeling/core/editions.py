"""Features as they were published earlier, given their manifest of the time."""

from copy import deepcopy
from pathlib import Path

from apps.modeling.core.arrays import Manifest, check_arrays
from apps.modeling.core.counting import BLOCKS
from apps.modeling.core.store import DamagedFeatures, Features
from apps.modeling.core.writer import FeatureWriter

# These only ever grow while a lineage lasts. The other arrays are replaced when idf is worked out again.
COUNTED = ("numbers", "block_ends", "columns", "counts", "spellings", "spelling_ends", "hashes")


def surviving(folder: Path, then: Manifest) -> Features | None:
    """If all its files are still there."""
    try:
        check_arrays(folder, then)
        return Features(folder, then)
    except DamagedFeatures:
        return None


def reweighed(now: Features, then: Manifest, scratch: Path) -> Features:
    """From the counts in a later version of the same lineage, which keeps the rows of revised texts too."""
    # A document's latent vector is written once, so the later files have the earlier ones' values.
    latent = [path.relative_to(now.folder) for path in now.folder.glob(f"*/{now.lineage}-*")]
    writer = _Reweigher(scratch, afresh=True, preparation=now.preparation)
    for path in (*latent, *(Path(now.manifest.files[name]) for name in COUNTED)):
        (scratch / path).parent.mkdir(exist_ok=True)
        (scratch / path).symlink_to((now.folder / path).resolve())
    return writer.repeat(now, then)


class _Reweigher(FeatureWriter):
    def repeat(self, now: Features, then: Manifest) -> Features:
        """A term's idf is of the load that brought it, so each publication since the last weighing is repeated."""
        blank, manifest = self._manifest, deepcopy(then)
        manifest.files = blank.files | {name: now.manifest.files[name] for name in COUNTED}
        manifest.lengths, manifest.weighed, self._manifest = blank.lengths, 0, manifest
        for rows, manifest.count, terms in then.editions:
            entries, letters = int(now.block_ends[rows * BLOCKS]), int(now.vocabulary.spelling_ends[terms])
            sizes = (rows, rows * BLOCKS + 1, entries, entries, letters, terms + 1, terms)
            manifest.lengths.update(zip(COUNTED, sizes, strict=True))
            self.weighed()
        return self._view()
