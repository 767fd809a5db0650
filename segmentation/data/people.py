"""Who may be mailed. A person is an email address where there is one, and their latest answer in the file holds."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from segmentation.reading.column import Column
from segmentation.reading.table import Table
from segmentation.schema.consent import is_willing
from segmentation.schema.plan import Plan
from segmentation.schema.repeats import row_hashes
from segmentation.schema.sample import sample_of
from segmentation.types import Floats, Mask

# Some of the file's rows, beside the customer and the moment of each. Every row is there, used or not.
Rows = tuple[Table, Column, Floats]


@dataclass(frozen=True)
class Consent:
    """IDs and addresses. One refusal covers every ID with that address. `agreed` is None where a yes is not asked."""

    refused: pd.Series
    agreed: pd.Series | None

    def allows(self, ids: pd.Series, people: pd.Series) -> Mask:
        allowed = ~(is_among(ids, self.refused) | is_among(people, self.refused))
        if self.agreed is not None:
            allowed &= is_among(ids, self.agreed) | is_among(people, self.agreed)
        return allowed


def is_among(texts: pd.Series, others: pd.Series) -> Mask:
    """Far faster than `isin`, which makes a Python string of each."""
    cells, wanted = (pa.array(each, pa.large_string()) for each in (texts, others))
    return np.asarray(pc.is_in(cells, wanted, skip_nulls=True))


def address_of(ids: pd.Series, emails: pd.Series | None) -> pd.Series:
    """The email address, or else an ID that is one."""

    def address(cells: pd.Series) -> pd.Series:
        cells = cells.astype("str")
        return cells[cells.str.contains("@", regex=False)].str.strip().str.lower().reindex(cells.index)

    return address(ids) if emails is None else address(emails).fillna(address(ids))


def person_of(ids: pd.Series, emails: pd.Series | None) -> pd.Series:
    return address_of(ids, emails).fillna(ids)


def read_consent(rows: Iterable[Rows], plan: Plan) -> Consent:
    answers = pd.concat([_answers(*part, plan) for part in rows], ignore_index=True)
    refused, agreed = pd.Series(dtype="str"), []
    for place, sense in enumerate(plan.roles.consents.values()):
        given = answers[answers[place].notna()]
        # An undated refusal may be the latest, and of two answers at one moment the refusal holds.
        moment = given.moment.fillna(np.inf * (0.5 - given[place]))
        is_latest = moment == moment.groupby(given.customer_id).transform("max")
        refused = pd.concat([refused, given.customer_id[is_latest & (given[place] == 0)]])
        if sense == "accepts":
            agreed.append(given.customer_id[is_latest & (given[place] == 1)])

    def with_addresses(ids: pd.Series) -> pd.Series:
        return pd.concat([ids, answers.person[is_among(answers.customer_id, ids)]])

    return Consent(with_addresses(refused), with_addresses(pd.concat(agreed)) if agreed else None)


def _answers(table: Table, ids: Column, moments: Floats, plan: Plan) -> pd.DataFrame:
    """A column of 1, 0 and blanks for each consent column. A guest goes by their address."""
    emails = table.columns[plan.roles.email].text() if plan.roles.email else None
    consents = [table.columns[name].text() for name in plan.roles.consents]
    # Of the rows that say the same of the same person, only the latest matters, and an undated one.
    same = row_hashes([ids, *filter(None, [emails]), *consents]) + np.isnan(moments)
    latest = pd.Series(np.nan_to_num(moments)).groupby(same, sort=False).idxmax().to_numpy()
    customer = ids.values.take(ids.codes[latest]).to_pandas()
    person = person_of(customer, emails.values.take(emails.codes[latest]).to_pandas() if emails else None)
    answers = pd.DataFrame({"customer_id": customer.fillna(person), "person": person, "moment": moments[latest]})
    for place, (column, (name, sense)) in enumerate(zip(consents, plan.roles.consents.items())):
        is_date = sample_of(table, name).is_plain_date
        meanings = [is_willing(cell or "", sense, is_date) for cell in column.values.to_pylist()]
        answers[place] = np.array(meanings, float)[column.codes[latest]]
    return answers.dropna(subset="customer_id")
