"""The steps that give a column a role, or take it away."""

from contextlib import suppress
from typing import Any

from segmentation.errors import SegmentationError
from segmentation.recipe import Recipe
from segmentation.schema.roles import Roles
from segmentation.wording import quoted
from segmentation.workspace.choices import change
from segmentation.workspace.state import Step, Workspace

CONSENT = "consent"
# Roles of which a file has one or the other.
_RIVALS = (("amount", "price"), ("profit", "cost"), ("line_price", "line_total"))


def column_of(recipe: Recipe, roles: Roles, role: str) -> str | None:
    """A unit price that was chosen stays in view while its quantity is still to be chosen."""
    if roles.amount and roles.amount == recipe.reading.price and role in ("price", "amount"):
        return roles.amount if role == "price" else None
    return getattr(roles, role)


def consents_of(recipe: Recipe, roles: Roles) -> list[str]:
    columns = dict.fromkeys([*roles.consents, *recipe.mailing.mail_if, *filter(None, recipe.reading.consent or ())])
    return [name for name in columns if name not in recipe.mailing.not_consent]


def choose_column(before: Workspace, role: str, column: str | None) -> Step:
    """None says that the file has no such column. Roles that the user has not given are guessed again around it."""
    options = _taking(before.recipe, before.roles, role, column) if column else {role: ""}
    # The role comes first, to give the step its title.
    return change(before, {role: None} | options)


def give_role(before: Workspace, column: str, role: str | None) -> Step:
    """None leaves the column without a role."""
    recipe, roles = before.recipe, before.roles
    options: dict[str, Any] = {each: None for each in roles.labels if column_of(recipe, roles, each) == column}
    if role == CONSENT or column in consents_of(recipe, roles):
        others = [name for name in consents_of(recipe, roles) if name != column]
        options |= _consent_options(recipe, roles, [*others, column] if role == CONSENT else others)
    if role and role != CONSENT:
        options |= _taking(recipe, roles, role, column)
    else:
        options |= _not_guessed_again(before, column, options)
    return change(before, options, f"changing the role of {quoted(column, 30)}")


def choose_consents(before: Workspace, columns: list[str]) -> Step:
    return change(before, _consent_options(before.recipe, before.roles, columns), "changing the consent columns")


def _taking(recipe: Recipe, roles: Roles, role: str, column: str) -> dict[str, Any]:
    """An email may be the customer's ID too."""
    freed = [each for each in roles.labels if recipe.value_of(each) == column and {role, each} != {"customer", "email"}]
    freed += [each for rivals in _RIVALS if role in rivals for each in rivals]
    return dict.fromkeys(freed) | {role: column, "no_role": [name for name in recipe.reading.no_role if name != column]}


def _not_guessed_again(before: Workspace, column: str, freed: dict[str, Any]) -> dict[str, Any]:
    """A role that was given by mistake goes back to the guess. If that is this very column, the file has none."""
    recipe, reading = before.recipe.changed(**freed), before.recipe.reading
    options: dict[str, Any] = {}
    if reading.more_statuses:
        options["more_statuses"] = [name for name in reading.more_statuses if name != column]
    with suppress(SegmentationError):
        guessed = before.study.data.roles(recipe.changed(**options).reading)
        if column in (guessed.flags.keys() | {*guessed.more_statuses, guessed.refund_of, guessed.adjusted}):
            options["no_role"] = [*reading.no_role, column]
        options |= {role: "" for role in freed if role in guessed.labels and getattr(guessed, role) == column}
    return options


def _consent_options(recipe: Recipe, roles: Roles, columns: list[str]) -> dict[str, Any]:
    """Under which just these columns are read as consent."""
    mailing, before = recipe.mailing, consents_of(recipe, roles)
    named = [name for name in columns if name not in before or name in (recipe.reading.consent or ())]
    return {
        "consent": named or None,
        "consent_means": None,
        "mail_if": {name: wanted for name, wanted in mailing.mail_if.items() if name in columns},
        "not_consent": [name for name in dict.fromkeys([*mailing.not_consent, *before]) if name not in columns],
    }
