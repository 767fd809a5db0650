"""Names and values as SQL that stays a name or a value. Queries are written for DuckDB, then transpiled."""

import re
from collections.abc import Iterable, Mapping

import sqlglot
from sqlglot import exp

from segmentation.errors import SegmentationError
from segmentation.wording import listing, quoted

DIALECTS = {
    "postgres": "PostgreSQL",
    "duckdb": "DuckDB",
    "spark": "Spark",
    "bigquery": "BigQuery",
    "snowflake": "Snowflake",
}
_PART = r'"(?:[^"]|"")+"|[^.]+'


def name(identifier: str) -> str:
    return exp.to_identifier(identifier, quoted=True).sql("duckdb")


def table_name(table: str) -> str:
    """Dots separate catalogue, schema and table, except inside double quotes."""
    parts = re.findall(_PART, table)
    if not parts or ".".join(parts) != table or len(parts) > 3:
        raise SegmentationError(
            f"{quoted(table)} is not a table name.", 'Write it as orders, shop.orders or "orders.2024".'
        )
    return ".".join(name(part[1:-1].replace('""', '"') if re.fullmatch(r'".+"', part) else part) for part in parts)


def text(value: str) -> str:
    return exp.Literal.string(value).sql("duckdb")


def texts(values: Iterable[str]) -> str:
    return f"({', '.join(map(text, values))})"


def aliased(cells: Mapping[str, object]) -> str:
    """A select list. Empty expressions are left out."""
    return ", ".join(f"{value} AS {alias}" for alias, value in cells.items() if value)


def double(value: float) -> str:
    """With an exponent, which makes it floating point in every dialect. repr keeps every bit."""
    digits = repr(float(value))
    digits += "" if "e" in digits else "e0"
    return f"({digits})" if value < 0 else digits


def in_dialect(query: str, dialect: str) -> str:
    dialect = {"postgresql": "postgres"}.get(dialect.lower(), dialect.lower())
    if dialect not in DIALECTS:
        raise SegmentationError(f"There is no dialect {quoted(dialect)}.", f"Choose {listing(DIALECTS, 'or')}.")
    tree = sqlglot.parse_one(query, read="duckdb")
    for cte in tree.find_all(exp.CTE):
        # PostgreSQL would paste these into every use and work them out dozens of times per customer.
        if dialect == "postgres" and cte.alias in ("features", "scaled", "points", "distances", "nearest"):
            cte.set("materialized", True)
    return tree.sql(dialect=dialect, pretty=True, max_text_width=110)
