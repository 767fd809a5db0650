"""Command-line spellings of the Recipe's options. Defaults and checks stay with the Recipe."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, get_args

import click

from segmentation import recipe

Decorator = Callable[[Callable[..., None]], Callable[..., None]]


def _together(*decorators: Decorator) -> Decorator:
    def decorate(command: Callable[..., None]) -> Callable[..., None]:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return decorate


def _split(_: click.Context, __: click.Parameter, value: str | None) -> list[str] | None:
    return None if value is None else [part.strip() for part in value.split(",") if part.strip()]


def _pairs(_: click.Context, __: click.Parameter, values: tuple[str, ...]) -> dict[str, str] | None:
    if any("=" not in value for value in values):
        raise click.BadParameter("write it as NAME=VALUE")
    return dict(value.rpartition("=")[::2] for value in values) or None


def _option(*names: str, help: str, of: Any = None, **more: Any) -> Decorator:
    if of:
        more["type"] = click.Choice(get_args(of) or of)
    return click.option(*names, help=help, **more)


def _flag(*names: str, help: str) -> Decorator:
    return click.option(*names, is_flag=True, default=None, help=help)


def _each(*names: str, metavar: str, help: str) -> Decorator:
    return click.option(*names, metavar=metavar, multiple=True, callback=_pairs, help=f"{help} Repeatable.")


def _column(name: str, what: str) -> Decorator:
    return click.option(f"--{name}", metavar="COLUMN", help=what)


files_in_and_out = _together(
    click.argument("files", nargs=-1, required=True, type=click.Path(path_type=Path)),
    click.option("--out", required=True, type=click.Path(path_type=Path), metavar="DIR", help="Where the results go."),
)
model_file = click.argument("model", type=click.Path(path_type=Path))
left_out = _flag("--left-out", help="Also write left_out.csv: the rows not used, with reasons.")

reading = _together(
    _column("customer", 'The customer ID. Columns are guessed when absent; "" means that there is none.'),
    _column("order", "The order number."),
    _column("date", "The order date, or a customer table's last purchase."),
    _column("amount", "The amount, or a customer table's total spend."),
    _column("quantity", "With --price, instead of an amount."),
    _column("price", "The unit price."),
    _column("status", "The order status."),
    _column("refund", "The refunded amount."),
    _column("currency", "The currency code."),
    _column("email", "The email, for rows without a customer ID."),
    _column("recency", "A customer table's days since the last purchase."),
    _column("frequency", "A customer table's number of purchases."),
    _option("--kind", of=["orders", "customers"], help="What a row is."),
    _option("--as-of", metavar="DATE", help="Count recency from this day (2024-03-31), and leave out later rows."),
    _option("--since", metavar="DATE", help="Leave out earlier rows."),
    _option("--day-first/--month-first", default=None, help="How to read 01/02/2024."),
    _option("--decimal", of=["point", "comma"], help="The decimal mark."),
    _option("--sheet", help="The workbook's sheet."),
    _option("--encoding", help="The text encoding, such as cp1251."),
    _option(
        "--amount-per", of=["line", "order"], help="Whether the amount is the line's, or the order's on every line."
    ),
    _each("--treat", "statuses", metavar="STATUS=counts|refunded|credit|void", help="What a status means."),
    _option("--only-currency", metavar="CODE", help="Use only the rows in this currency."),
    _each("--rate", "rates", metavar="CODE=RATE", help="Multiply this currency's amounts."),
    _option("--exclude", metavar="ID", multiple=True, help="Leave out this customer ID. Repeatable."),
    _each("--column", "columns", metavar="SAVED=NEW", help="A saved model's column under its new name."),
    _flag("--skip-unreadable", help="Go on without rows that cannot be read."),
    _flag("--keep-last", help="Of a customer table's rows with one ID, keep the last."),
)

segmenting = _together(
    _option("--features", metavar="A,B,C", callback=_split, help="Default: recency, frequency and spend."),
    _option("--k", type=int, help="The number of segments. Default: the suggested one."),
    _option("--skew", of=recipe.Skew, help="Skew handling for every feature."),
    _each("--skew-of", "skews", metavar="FEATURE=SKEW", help="Skew handling for one feature."),
    _option("--scale", of=recipe.Scale, help="Scaling."),
    _each("--weight", "weights", metavar="FEATURE=WEIGHT", help="How much a feature counts."),
    _option(
        "--focus/--no-focus", default=None, help="Spend more segments on likely buyers. Default: with --skew auto."
    ),
    _option("--missing", of=["median", "aside"], help="Fill missing values, or set those customers aside."),
    _option("--cap", type=float, metavar="PERCENT", help="Cap this share of each feature's extremes."),
    _option("--reduce", of=recipe.Reduction, help="Combine correlated features."),
    _option("--components", type=int, help="How many components."),
    _option("--component-skew", of=recipe.Skew, help="Skew handling after the reduction."),
    _option("--purpose", of=["divide", "unusual"], help="Divide customers, or find unusual accounts."),
    _option("--method", of=recipe.Method, help="Default: kmeans."),
    _option("--eps", type=float, help="DBSCAN's radius."),
    _option("--min-samples", type=int, help="DBSCAN's neighbours."),
    _option("--vip", type=float, metavar="PERCENT", help="Set this share of top spenders apart."),
    _flag("--use-rules", help="Make the tree's rules the segments."),
    _option("--leaves", type=int, help="The most rules that the tree may have."),
    _option(
        "--merge",
        metavar="A,B",
        multiple=True,
        callback=lambda _, __, values: [v.split(",") for v in values],
        help="Merge these segments. Repeatable.",
    ),
    _each("--name", "names", metavar="NUMBER=NAME", help="Rename a segment."),
    _option("--init", of=["k-means++", "random"], help="How K-means picks its starts."),
    _option("--restarts", type=int, help="How many starts."),
    _option("--tolerance", type=float, help="Stop once a round gains less than this share."),
    _option("--max-iter", type=int, help="The most rounds per start."),
    _option("--seed", type=int, help="For every random choice."),
)

exporting = _together(
    _option("--export", metavar="xlsx,html,pptx,lists", callback=_split, help="Further files."),
    _option("--extras", metavar="distances,membership", callback=_split, help="Further columns in customers.csv."),
    left_out,
    _option("--backtest", "backtest_days", type=int, metavar="DAYS", help="Put a backtest in the exports."),
    _option("--moved-from", metavar="DATE", help="Put the movement since this day in the exports."),
    _option("--list-columns", metavar="A,B,C", callback=_split, help="The lists' columns. Default: contact details."),
    _flag("--ignore-consent", help="Keep customers in the lists who do not accept marketing."),
    _option("--control", type=float, metavar="PERCENT", help="Hold this share of each list back as a control group."),
    _flag("--european", help="Write the lists with semicolons and decimal commas."),
)


def given(options: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in options.items() if value not in (None, (), [])}
