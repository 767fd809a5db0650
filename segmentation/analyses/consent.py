"""Who may be mailed, by which rule, and what must be asked first. Every list for contacting people obeys this."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd

from segmentation.consent.answers import Answers, refusals_in, with_other_addresses
from segmentation.consent.doubts import doubtful_columns, question_about, said
from segmentation.consent.rules import answers_of, rules_of
from segmentation.consent.suppression import suppressed_in
from segmentation.data.people import is_among
from segmentation.errors import Choice, Question, SegmentationError
from segmentation.reading.source import Source
from segmentation.reading.table import Table
from segmentation.recipe import Recipe
from segmentation.schema.evidence import column_named
from segmentation.schema.identity import customer_ids
from segmentation.study.study import Study, remembered
from segmentation.types import Mask
from segmentation.wording import count, listing, quoted


@dataclass(frozen=True)
class Consent:
    """`agreed` and `suppressed` mark the `ids`. `answers` has each rule's values, and whether each allows mail.

    `ask` makes the question that holds up the lists, if there is one. Its counts are work that segments do not need.
    """

    ids: pd.Series
    agreed: Mask
    suppressed: Mask
    answers: dict[str, dict[str, bool]] = field(default_factory=dict)
    files: tuple[str, ...] = ()
    is_ignored: bool = False
    ask: Callable[[], SegmentationError] | None = None

    @cached_property
    def question(self) -> SegmentationError | None:
        return self.ask() if self.ask else None

    @property
    def willing(self) -> Mask:
        if self.question:
            raise self.question
        return self.agreed & ~self.suppressed

    def mailable(self, frame: pd.DataFrame) -> tuple[pd.DataFrame, str]:
        """The rows whose `customer_id` may be mailed, and the rule. Of someone not in the file, no consent is known."""
        willing, asked_for = self.willing, is_among(self.ids, frame.customer_id)
        listed = frame[is_among(frame.customer_id, self.ids[willing])] if self.answers or self.files else frame
        return listed, self.sentence(asked_for)

    def sentence(self, among: Mask) -> str:
        """The rule, and how many of these customers it leaves out."""
        if self.is_ignored:
            text = "Nobody was filtered out for consent, as you chose: those who refused marketing are listed too."
        elif not self.answers:
            text = "Nobody was filtered out for consent: no column is read as marketing consent."
        else:
            rules = " and ".join(_rule_in_words(name, answers) for name, answers in self.answers.items())
            left_out = int((among & ~self.agreed).sum())
            text = f"Only those {rules} may be mailed, which leaves out {count(left_out, 'customer')}."
        if self.files:
            files, more = listing(map(quoted, self.files)), int((among & self.agreed & self.suppressed).sum())
            text += (
                f" Suppressing {files} leaves out {count(more, 'further customer' if self.answers else 'customer')}."
            )
        return text


def _rule_in_words(column: str, answers: dict[str, bool]) -> str:
    if allowing := [answer for answer, allows in answers.items() if allows]:
        return f"with {said(allowing)} in {quoted(column)}"
    return f"who agree in {quoted(column)}"


@remembered(key=lambda study, recipe: [recipe.reading, *study.mailing_key(recipe)], keep=2)
def consent(study: Study, recipe: Recipe) -> Consent:
    """Never raises for consent's sake, since the segments do not wait for it."""
    try:
        return _worked_out(study, recipe)
    except SegmentationError as error:
        ids = study.customers(recipe.reading).frame.customer_id
        nobody = np.zeros(len(ids), bool)
        return Consent(ids, nobody, nobody, ask=lambda error=error: error)  # type: ignore[misc]


def _worked_out(study: Study, recipe: Recipe) -> Consent:
    data, reading, is_ignored = study.data, recipe.reading, recipe.exporting.ignore_consent
    customers, table, lists = study.customers(reading), data.table(reading), data.lists(reading)
    plan, agreed = customers.plan, np.ones(len(customers), bool)
    rules = {} if is_ignored else rules_of(table, lists, plan.roles, recipe)
    settled = [*rules, *(name for name in plan.roles.consents if name not in recipe.mailing.mail_if)]
    doubtful = [] if is_ignored else _doubtful(study, recipe, table, settled)

    def read(columns: list[str]) -> Answers:
        return Answers.read(data.rows(reading), plan.roles.email, columns)

    def ask() -> SegmentationError:
        found = read(doubtful)
        tallies = {name: found.tally(customers, name) for name in doubtful}
        return question_about(tallies, recipe.mailing)

    suppressed = ~agreed
    if rules or study.suppressed:
        answers, ids = read(list(rules)), customer_ids(table, plan)
        for name, rule in rules.items():
            agreed &= answers.allowed(customers, name, rule)
            for joined in (each for each in lists if name in each.table.columns):
                agreed &= ~answers.covered(customers, refusals_in(joined, table, ids, name, rule))
        if study.suppressed:
            people = suppressed_in(study.suppressed, plan.roles.customer, answers.people, data.limits)
            suppressed = answers.covered(customers, with_other_addresses(table, ids, people))
    allowing = {
        name: {each: bool(rule(each)) for each in answers_of(table, lists, name)} for name, rule in rules.items()
    }
    files = tuple(source.name for source in study.suppressed)
    return Consent(
        customers.frame.customer_id, agreed, suppressed, allowing, files, is_ignored, ask if doubtful else None
    )


def check_suppressed(study: Study, recipe: Recipe, files: Sequence[Source]) -> None:
    """Raises if these files cannot serve as lists to suppress."""
    roles = study.data.roles(recipe.reading)
    people = Answers.read(study.data.rows(recipe.reading), roles.email, []).people
    suppressed_in(files, roles.customer, people, study.data.limits)


def _doubtful(study: Study, recipe: Recipe, table: Table, settled: list[str]) -> list[str]:
    """A column that consent was taken from before, and that is missing now, is a question too."""
    reading, mailing, plan = recipe.reading, recipe.mailing, study.customers(recipe.reading).plan
    if reading.consent is not None and not any(reading.consent):
        return []
    earlier = {
        name: column_named(table, reading.columns.get(name, name))
        for name in [*(study.saved.plan.roles.consents if study.saved else ()), *mailing.mail_if]
        if name not in mailing.not_consent
    }
    if lost := [name for name, column in earlier.items() if not column]:
        raise Question(
            f"Consent was to be taken from {listing(map(quoted, lost))}, which this file does not have.",
            "Open it together with the list that has that column, before anyone is listed.",
            Choice("Go on without it", {"not_consent": (*mailing.not_consent, *lost)}),
        )
    if sheets := [name for name in study.data.consent_sheets(reading) if name not in mailing.not_consent]:
        raise Question(
            f"The workbook's sheet {quoted(sheets[0])} may say who can be mailed, and is not read.",
            "Save it as a file of its own, and open that with the orders or as a list to suppress.",
            Choice("Go on without it", {"not_consent": (*mailing.not_consent, sheets[0])}),
        )
    dismissed = filter(None, (column_named(table, name) for name in mailing.not_consent))
    named = list(filter(None, (column_named(table, name) for name in reading.consent or ())))
    lists = study.data.lists(reading)
    unsettled = [column for column in earlier.values() if column and column not in settled]
    return [*unsettled, *doubtful_columns(table, lists, plan, [*settled, *dismissed, *unsettled], named)]


@remembered(key=lambda study, recipe: [*study.partition_key(recipe), *study.mailing_key(recipe)], keep=2)
def reachable(study: Study, recipe: Recipe) -> Mask | None:
    """Those whom the lists could hold: willing, and each person once. None while that is in doubt."""
    placed, found = study.segmentation(recipe).placed, consent(study, recipe)
    return None if found.ask else placed.customers.once_each(placed.labels, found.willing)
