"""The columns that say who accepts marketing, and what their answers mean."""

import re

from segmentation.reading.vocabulary import MISSING, RANKS, answer, key, word_list
from segmentation.schema.evidence import Evidence, find_column
from segmentation.schema.roles import Sense

_REFUSES = (
    r"unsub|opt(ed|s)?out|(donot|dont|no|not|never)(contact|e?mail|market|solicit|newsletter|subscri|consent)|"
    r"abgemeldet|abmeldung|widerruf|widerspruch|werbesperre|keinewerbung|desabonn|desinscri|descadastr|afgemeld|退订"
)
_ACCEPTS = (
    r"consent|opt(ed|s)?in(?!g)|newsletter|mailable|contactable|marketable|mailinglist|nieuwsbrief|einwilligung|"
    r"zustimmung|consenso|toestemming|zgoda|同意营销|接受营销|"
    r"(accept|acepta|aceita|allow|agree|can|ok|wants?|receives?).*(market|e?mail|contact|promo|offers)|"
    r"(market|e?mail|contact).*(subscri|permi|allowed|accepted|agreed|ok$)"
)
_MAY_CONCERN = r"subscri|marketing|gdpr|rgpd|dsgvo|permission|suppress|blacklist|blocklist|werbung|mailing|^dnc$"
_TAKEN_BACK = r"withdr|revok|refus|declin|denied"
_OTHER_CHANNELS = {"sms", "phone", "call", "calls", "text", "push", "whatsapp", "post", "postal", "cookie", "cookies"}
_OTHER_CHANNELS |= {"terms", "tos", "tracking"}
# These say the same under any header.
_WILLING = r"subscribed?|opt(ed)?in|granted|given|accepted|consented|agreed|confirmed|allowed|angemeldet|abonne"
_UNWILLING = rf"(?:{_REFUSES}|{_TAKEN_BACK}|(non|never)subscri|cleaned|bounced|suppressed|pending).*"
# Under a header that says what is in good standing.
_IN_FORCE = ("ok", "active")


def consent_columns(evidence: Evidence) -> dict[str, Sense]:
    """The user's word, else a saved model's columns and whatever headers and values point to."""
    reading = evidence.reading
    if reading.consent is not None:
        named = [find_column(evidence.table, name) for name in reading.consent if name]
        return {name: reading.consent_means or ("refuses" if _is_refusal(name) else "accepts") for name in named}
    found = {name: sense for name in evidence.free() if (sense := _sense(evidence, name))}
    found |= {name: sense for name, sense in evidence.saved_consents.items() if name in evidence.table.columns}
    # Beside a column that is sure, one about text messages or a subscription plan raises no question.
    return {name: sense for name, sense in found.items() if sense != "unsure"} or found


def is_willing(cell: str, sense: Sense, is_date: bool) -> bool | None:
    """None is no answer. Only a clear yes gives consent, and anything but a clear no is an opt-out."""
    word, said = key(cell), answer(cell)
    if not cell or cell.lower() in MISSING:
        return None
    if re.fullmatch(_WILLING, word) or re.fullmatch(_UNWILLING, word):
        return bool(re.fullmatch(_WILLING, word))
    if sense == "refuses":
        return said is False
    return is_date or word in _IN_FORCE if said is None else said


def _is_refusal(header: str) -> bool:
    return bool(re.search(f"{_REFUSES}|{_TAKEN_BACK}|suppress|blacklist|blocklist|^dnc$", key(header)))


def _sense(evidence: Evidence, name: str) -> Sense | None:
    header, words, sample = key(name), set(word_list(name)), evidence.sample(name)
    is_named = evidence.is_named(name, RANKS["consent"]) or bool(re.search(f"{_REFUSES}|{_ACCEPTS}", header))
    answers = {key(each.removesuffix(".0")) for each in sample.texts.to_pylist()} if sample.distinct <= 12 else set()
    if any(re.match("unsubscribe|opt(ed)?out", each) for each in answers):
        is_named = True
    elif not is_named and not re.search(_MAY_CONCERN, header):
        return None
    known = [
        answer(each) is not None or each in _IN_FORCE or bool(re.fullmatch(f"{_WILLING}|{_UNWILLING}", each))
        for each in answers
    ]
    is_dated = is_named and sample.is_plain_date
    if not (any(known) or is_dated or (is_named and sample.empty)):
        return "unsure" if is_named and answers and not words & {"version", "source", "level", "reason"} else None
    if not is_named or (words & _OTHER_CHANNELS and not words & {"email", "mail"}):
        return "unsure"
    if _is_refusal(name):
        return "refuses"
    # When consent was last changed says nothing of which way.
    return "unsure" if is_dated and words & {"updated", "changed", "modified", "sent"} else "accepts"
