"""Which files of an output folder we wrote, and whether they are still as we wrote them."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

RECORD = ".segmentation-files.json"
# How each file begins that outlives a result. These can be ours without a record, as a model from the dashboard is.
LASTING = {
    "model.json": b'{\n "format": "segmentation-model",\n',
    "movement.csv": b"\xef\xbb\xbfcustomer_id,from_segment,to_segment,",
    "cohorts.csv": b"\xef\xbb\xbfcohort,month,customers,buyers,",
}


@dataclass(frozen=True)
class FolderRecord:
    """`checksums` has, for each listed file that is still there, one checksum or two with a space between."""

    folder: Path
    checksums: dict[str, str]

    @classmethod
    def of(cls, folder: Path) -> FolderRecord:
        try:
            listed = dict(json.loads((folder / RECORD).read_bytes()))
            # Names come from the folder, so that a damaged record cannot point outside it.
            there = [path.name for path in folder.iterdir() if path.name in listed and path.is_file()]
        except OSError, ValueError, TypeError:
            return cls(folder, {})
        return cls(folder, {name: str(listed[name]) for name in sorted(there)})

    def is_unchanged(self, name: str) -> bool:
        return name in self.checksums and _checksum(self.folder / name) in self.checksums[name].split()

    def only_looks_ours(self, name: str) -> bool:
        """Nothing shows whether such a file was edited."""
        if name in self.checksums or name not in LASTING:
            return False
        with (self.folder / name).open("rb") as file:
            return file.read(len(LASTING[name])) == LASTING[name]

    def after(self, files: Mapping[str, bytes], removed: set[str]) -> bytes:
        """It also vouches for the files about to be replaced, so that a run that is cut off does not bar the next."""
        checksums = {name: checksum for name, checksum in self.checksums.items() if name not in removed}
        for name, content in files.items():
            replaced = [_checksum(self.folder / name)] if name in checksums else []
            checksums[name] = " ".join(dict.fromkeys([hashlib.sha256(content).hexdigest(), *replaced]))
        return json.dumps(checksums, sort_keys=True).encode()


def _checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
