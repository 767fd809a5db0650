"""The columns that say who a customer is, as opposed to what they do."""

from segmentation.data.customers import Customers
from segmentation.reading.vocabulary import key, words
from segmentation.wording import without_unit

_AGES = {"age", "customerage", "ageyears", "alter", "edad", "idade", "年龄"}
_BIRTH = {"birth", "born", "yob", "birthyear", "geburtsjahr"}
_GENDER = {"gender", "sex", "geschlecht", "genero", "sexo", "性别"}
_GENDERS = dict.fromkeys(["female", "f", "woman", "women"], "women") | dict.fromkeys(["male", "man", "men"], "men")
# In the order in which a card shows them, after the age.
_TOPICS = (
    {"income", "salary", "einkommen", "revenu", "ingresos", "renda", "收入"},
    {"education", "degree", "bildung", "educacion", "学历"},
    _GENDER,
    {"occupation", "profession", "job", "beruf", "职业"},
    {"marital", "married", "familienstand"},
    {"children", "kids", "teens", "dependents", "dependants", "household", "kinder"},
)


def age_sign(customers: Customers, column: str) -> int:
    """1 where a higher value is older, -1 for a year of birth, and 0 for any other column."""
    if column not in customers.measures:
        return 0
    if customers.columns[column].unit == "year" and _BIRTH & words(column):
        return -1
    return int(key(without_unit(column)) in _AGES)


def persona_columns(customers: Customers) -> list[str]:
    usable = [name for name in (*customers.measures, *customers.of_kind("category")) if name not in customers.ignored]
    return sorted((name for name in usable if is_personal(customers, name)), key=lambda name: _topic(customers, name))


def is_personal(customers: Customers, column: str) -> bool:
    return _topic(customers, column) < len(_TOPICS)


def gender_of(column: str, value: str) -> str | None:
    return _GENDERS.get(value.lower()) if words(column) & _GENDER else None


def _topic(customers: Customers, column: str) -> int:
    if age_sign(customers, column):
        return -1
    said = words(column) | words(customers.label(column))
    return next((place for place, topic in enumerate(_TOPICS) if said & topic), len(_TOPICS))
