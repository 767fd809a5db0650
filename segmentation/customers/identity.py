"""Who each row belongs to."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from segmentation.customers.plan import Plan, fingerprint
from segmentation.errors import Note
from segmentation.reading.column import Column, joined
from segmentation.reading.identifiers import EMAIL, identifiers
from segmentation.reading.presets import preset_for
from segmentation.reading.roles import Roles
from segmentation.reading.table import Table
from segmentation.reading.vocabulary import GUESTS, RANKS, header_keys
from segmentation.recipe import Reading
from segmentation.types import Mask
from segmentation.wording import count, listing, quoted

_MAYBE_GUESTS = ("0", "0.0", "-1", "-1.0")


@dataclass(frozen=True)
class Identity:
    ids: Column
    excluded: Mask | None
    guests: tuple[str, ...]
    excluded_md5: tuple[str, ...]
    notes: tuple[Note, ...]


def identify(table: Table, roles: Roles, reading: Reading, saved: Plan | None) -> Identity:
    assert roles.customer
    ids = identifiers(table.columns[roles.customer], roles.customer)
    emails = _emails(table, roles.email) if roles.email and roles.email != roles.customer else None
    guests = {*preset_for(table.columns).guests, *(saved.guests if saved else ()), *_guests(ids, emails)}
    notes = []
    is_guest = pc.is_in(ids.values, pa.array(sorted(guests), pa.string()))
    if present := sorted(ids.values.filter(is_guest).to_pylist()):
        rows = count(int(ids.where(is_guest).sum()), "row")
        outcome = "They go by their email where they have one." if emails else "They count as having no customer."
        notes.append(
            Note("guests", f"{listing(map(quoted, present))} marks a guest, not one customer ({rows}). {outcome}")
        )
        ids = ids.recoded(pc.if_else(is_guest, None, ids.values))
    if emails is not None and ids.blank.any():
        both = joined([ids, emails])
        ids = Column(both.values, np.where(ids.blank, both.codes[len(table) :], both.codes[: len(table)]))
    if header_keys(roles.customer)[1] in RANKS["name"]:
        notes.append(
            Note("namesakes", f"Customers are known only by {quoted(roles.customer)}, so namesakes count as one.")
        )
    wanted = pa.array([*reading.exclude, *(name.lower() for name in reading.exclude if "@" in name)], pa.string())
    digests = {*map(fingerprint, wanted.to_pylist()), *(saved.excluded_md5 if saved else ())}
    excluded = ids.where(pc.is_in(ids.values, wanted)) if len(wanted) else None
    if saved and saved.excluded_md5:
        excluded = ids.where(pa.array([v is not None and fingerprint(v) in digests for v in ids.values.to_pylist()]))
    return Identity(ids, excluded, tuple(sorted(guests)), tuple(sorted(digests)), tuple(notes))


def _emails(table: Table, name: str) -> Column:
    """Only real addresses: "none" in an email column would pool every guest."""
    emails = identifiers(table.columns[name], name)
    return emails.recoded(pc.if_else(pc.match_substring_regex(emails.values, EMAIL), emails.values, None))


def _guests(ids: Column, emails: Column | None) -> list[str]:
    """Words such as "Guest", and 0 or -1 where they have several emails or far more rows than anyone else."""
    found = ids.values.filter(pc.is_in(pc.utf8_lower(ids.values), pa.array(GUESTS))).to_pylist()
    for code in pc.indices_nonzero(pc.is_in(ids.values, pa.array(_MAYBE_GUESTS))).to_pylist():
        own = ids.codes == code
        others = np.bincount(ids.codes[~own & ~ids.blank], minlength=1)
        several_emails = emails is not None and len(np.unique(emails.codes[own])) > 1
        negative = ids.values[code].as_py().startswith("-")
        if several_emails or negative or own.sum() > max(2 if own.mean() > 0.5 else 9, 2 * others.max()):
            found.append(ids.values[code].as_py())
    return found
