"""Applies the rules to every row of every file. A person's latest answer holds."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from segmentation.assembly.joins import JoinedList, keys_of
from segmentation.consent.rules import Rule, blanks_last
from segmentation.data.customers import Customers
from segmentation.data.people import Rows, address_of, is_among, person_of
from segmentation.reading.answers import answers_in
from segmentation.reading.column import Column
from segmentation.reading.table import Table
from segmentation.reading.vocabulary import BLANK
from segmentation.schema.header_words import names_an_order
from segmentation.schema.repeats import row_hashes
from segmentation.schema.sample import sample_of
from segmentation.types import Floats, Mask


@dataclass(frozen=True)
class Answers:
    """`people` has the `customer_id`, `person` and `moment` of each row that matters, and `said` its answers."""

    people: pd.DataFrame
    said: pd.DataFrame

    @classmethod
    def read(cls, rows: Iterable[Rows], email: str | None, columns: Sequence[str]) -> Answers:
        people, said = zip(*(_latest_rows(*part, email, columns) for part in rows))
        return cls(pd.concat(people, ignore_index=True), pd.concat(said, ignore_index=True))

    def allowed(self, customers: Customers, column: str, rule: Rule) -> Mask:
        """A blank is no answer, which allows mail only where the rule says so."""
        given = (self.said[column] != BLANK).to_numpy()
        ids, answers = self.people.customer_id[given], self.said[column][given]
        is_yes = answers.isin([each for each in answers.unique() if rule(each)])
        # An undated refusal may be the latest, and of two answers at one moment the refusal holds.
        moment = self.people.moment[given].fillna(np.inf * (0.5 - is_yes))
        is_latest = moment == moment.groupby(ids).transform("max")
        allowed = ~self.covered(customers, ids[is_latest & ~is_yes])
        if rule(BLANK):
            return allowed
        agreed = self._with_addresses(ids[is_latest & is_yes])
        return allowed & (is_among(customers.frame.customer_id, agreed) | is_among(customers.people, agreed))

    def covered(self, customers: Customers, names: pd.Series) -> Mask:
        """The customers whom these IDs or addresses refuse for: every ID that ever had one of their addresses."""
        addresses = self._with_addresses(names)
        ids = pd.concat([names, self.people.customer_id[is_among(self.people.person, addresses)]])
        return is_among(customers.frame.customer_id, ids) | is_among(customers.people, addresses)

    def _with_addresses(self, names: pd.Series) -> pd.Series:
        return pd.concat([names, self.people.person[is_among(self.people.customer_id, names)]])

    def tally(self, customers: Customers, column: str) -> dict[str, int]:
        """How many customers have each answer as their latest."""
        rows = self.people.assign(answer=self.said[column], is_given=self.said[column] != BLANK)
        rows = rows[is_among(rows.customer_id, customers.frame.customer_id)].sort_values(["is_given", "moment"])
        tally = rows.drop_duplicates("customer_id", keep="last").answer.value_counts()
        return {each: int(tally[each]) for each in sorted(tally.index, key=blanks_last)}


def refusals_in(joined: JoinedList, main: Table, ids: Column, column: str, rule: Rule) -> pd.Series:
    """The IDs and addresses that refuse on a list's own rows, which the join may have left behind."""
    table, answers = joined.table, answers_in(joined.table, column)
    rows = answers.rows_of(np.array([each != BLANK and not rule(each) for each in answers.values.to_pylist()]))
    if names_an_order(joined.key):
        rows &= joined.unused  # The others have a date, and may have been taken back since.
    keys, main_keys = keys_of(table, joined.key).take(rows), keys_of(main, joined.key)
    linked = main_keys.rows_of(is_among(main_keys.values.to_pandas(), keys.values.to_pandas()))
    emails = [table.columns[name].take(rows).text().values for name in table.columns if sample_of(table, name).is_email]
    addresses = (address_of(each.to_pandas(), None) for each in emails)
    return pd.concat([ids.values.take(np.unique(ids.codes[linked])).to_pandas(), *addresses]).dropna()


def with_other_addresses(table: Table, ids: Column, names: pd.Series) -> pd.Series:
    """These IDs and addresses, and the customers who have one of them in any column, such as a billing address."""
    found = [names]
    for name in (name for name in table.columns if sample_of(table, name).is_email):
        column = table.columns[name].text()
        rows = column.rows_of(is_among(address_of(column.values.to_pandas(), None), names))
        found.append(ids.values.take(np.unique(ids.codes[rows])).to_pandas())
    return pd.concat(found).dropna()


def _latest_rows(
    table: Table, ids: Column, moments: Floats, email: str | None, columns: Sequence[str]
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """A guest goes by their address."""
    emails = table.columns[email].text() if email else None
    answers: Mapping[str, Column] = {name: answers_in(table, name) for name in columns}
    # Of the rows that say the same of the same person, only the latest matters, and an undated one.
    same = row_hashes([ids, *filter(None, [emails]), *answers.values()]) + np.isnan(moments)
    latest = pd.Series(np.nan_to_num(moments)).groupby(same, sort=False).idxmax().to_numpy()

    def cells(column: Column) -> pd.Series:
        return column.values.take(column.codes[latest]).to_pandas()

    person = person_of(cells(ids), cells(emails) if emails else None)
    people = pd.DataFrame({"customer_id": cells(ids).fillna(person), "person": person, "moment": moments[latest]})
    said = pd.DataFrame({name: cells(column) for name, column in answers.items()}, people.index)
    is_known = people.customer_id.notna()
    return people[is_known], said[is_known]
