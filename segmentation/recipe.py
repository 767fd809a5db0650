"""Every choice and its default, defined once for the dashboard, the command line, links and the model file."""

import datetime as dt
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, ValidationError

from segmentation.errors import SegmentationError
from segmentation.types import Record

Skew = Literal["auto", "none", "log", "percentile", "quantile", "tukey"]
Scale = Literal["standard", "minmax", "robust", "none"]
Reduction = Literal["none", "pca", "varimax", "sparse"]
Method = Literal["kmeans", "kmedoids", "ward", "dbscan", "rfm"]
State = Literal["counts", "refunded", "credit", "void"]
Extra = Literal["distances", "membership"]
_ONE_OR_MORE = BeforeValidator(lambda value: (value,) if isinstance(value, str) else value)
Names = Annotated[tuple[str, ...], _ONE_OR_MORE]

MAX_K = 12
# The stages that decide the segments, and so are saved with a model.
MODEL_STAGES = {"reading", "preparing", "fitting", "shaping"}


class Columns(Record):
    """The column that plays each role."""

    customer: str | None = None
    email: str | None = None
    order: str | None = None
    date: str | None = None
    amount: str | None = None
    quantity: str | None = None
    price: str | None = None
    status: str | None = None
    refund: str | None = None
    currency: str | None = None
    recency: str | None = None
    frequency: str | None = None


COLUMN_ROLES = tuple(Columns.model_fields)


class Reading(Columns):
    """How to read the file. None means guess; an empty column name means that there is no such column."""

    sheet: str | None = None
    encoding: str | None = None
    kind: Literal["orders", "customers"] | None = None
    day_first: bool | None = None
    decimal: Literal["point", "comma"] | None = None
    amount_per: Literal["line", "order"] | None = None
    statuses: dict[str, State] = {}
    only_currency: str | None = None
    rates: dict[str, Annotated[float, Field(gt=0, le=1e9)]] = {}
    exclude: Names = ()
    columns: dict[str, str] = {}
    since: dt.date | None = None
    as_of: dt.date | None = None
    skip_unreadable: bool = False
    keep_last: bool = False


class Preparing(Record):
    """How customers become points."""

    purpose: Literal["divide", "unusual"] = "divide"
    features: Names | None = None
    skew: Skew = "auto"
    skews: dict[str, Skew] = {}
    scale: Scale = "standard"
    weights: dict[str, Annotated[float, Field(ge=0, le=1000)]] = {}
    focus: bool | None = None
    missing: Literal["median", "aside"] = "median"
    cap: Annotated[float, Field(ge=0, le=25)] = 0
    reduce: Reduction = "none"
    components: Annotated[int, Field(ge=1)] | None = None
    component_skew: Skew = "none"
    vip: Annotated[float, Field(ge=0, le=50)] = 0


class Fitting(Record):
    """How points are grouped, whatever their number of groups."""

    method: Method = "kmeans"
    eps: Annotated[float, Field(gt=0)] | None = None
    min_samples: Annotated[int, Field(ge=2, le=1000)] | None = None
    init: Literal["k-means++", "random"] = "k-means++"
    restarts: Annotated[int, Field(ge=1, le=200)] = 48
    tolerance: Annotated[float, Field(ge=0, le=1)] = 1e-5
    max_iter: Annotated[int, Field(ge=1, le=10_000)] = 300
    seed: Annotated[int, Field(ge=0, lt=2**32)] = 0

    @property
    def has_k(self) -> bool:
        return self.method in ("kmeans", "kmedoids", "ward")


class Shaping(Record):
    """Which grouping becomes the segments. `merge` lists groups by their numbers before any merging."""

    k: Annotated[int, Field(ge=2, le=MAX_K)] | None = None
    merge: tuple[tuple[int, ...], ...] = ()
    leaves: Annotated[int, Field(ge=2, le=64)] | None = None
    use_rules: bool = False
    refit: bool = False


class Naming(Record):
    names: dict[int, Annotated[str, Field(min_length=1, max_length=80)]] = {}


class Reviewing(Record):
    """What to look back at. Reports include a backtest or movement only when these are set."""

    backtest_days: int | None = None
    moved_from: dt.date | None = None
    moved_to: dt.date | None = None


class Exporting(Record):
    """Without `list_columns`, the lists carry the contact details."""

    extras: Annotated[tuple[Extra, ...], _ONE_OR_MORE] = ()
    list_columns: Names | None = None
    ignore_consent: bool = False
    control: Annotated[float, Field(ge=0, le=50)] = 0
    european: bool = False


class Recipe(Record):
    """Stages are kept apart so that a change redoes only what follows it. Options are set by their flat names."""

    reading: Reading = Reading()
    preparing: Preparing = Preparing()
    fitting: Fitting = Fitting()
    shaping: Shaping = Shaping()
    naming: Naming = Naming()
    reviewing: Reviewing = Reviewing()
    exporting: Exporting = Exporting()

    def __getitem__(self, option: str) -> Any:
        return getattr(getattr(self, _STAGE_OF[option]), option)

    def changed(self, **options: Any) -> "Recipe":
        stages = self.model_dump()
        for option, value in options.items():
            if option not in _STAGE_OF:
                raise SegmentationError(f"There is no option “{option}”.", f"Use one of: {', '.join(_STAGE_OF)}.")
            stages[_STAGE_OF[option]][option] = value
        try:
            return Recipe.model_validate(stages)
        except ValidationError as error:
            fault = error.errors()[0]
            raise SegmentationError(
                f"The option “{fault['loc'][1]}” cannot be {fault['input']!r}.", f"{fault['msg']}."
            ) from None

    def options(self) -> dict[str, Any]:
        """The choices that differ from the defaults, as JSON values."""
        stages = self.model_dump(mode="json", exclude_defaults=True)
        return {option: value for stage in stages.values() for option, value in stage.items()}


_STAGE_OF = {option: name for name, stage in Recipe() for option in type(stage).model_fields}
