"""The features' own targets, and a survey of them all at a usual size and at ten times it."""

import gzip
import zipfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import cast, get_args

import pandas as pd
from sklearn.cluster import KMeans

import segmentation as sg
from benchmarks import usual
from benchmarks.data import SEED, Data, wide_table
from benchmarks.measure import at_most, command, faster, timed
from benchmarks.reading import finished
from sample_data import generate
from segmentation.analyses.history import month_by_month
from segmentation.analyses.products import Products, products
from segmentation.export.delimited import to_csv
from segmentation.export.files import EXPORTS
from segmentation.model.scoring import score
from segmentation.recipe import METHODS, Skew


def targets(data: Data) -> None:
    for customers in (4_000, 100_000):
        table = generate.rfm_table(customers, SEED)
        plain, stable = (timed(partial(sg.compare_k, table, stability=each))[0] for each in (False, True))
        faster(f"Stability against the sweep itself, {customers:,}", stable - plain, plain, 1)

    large = sg.segment(data.million, k=8)
    scoring = timed(lambda: score(large.model.learned, large.as_read))[0]
    one_fit = timed(lambda: KMeans(8, n_init=10, random_state=0).fit(usual.points(data.million)), 1)[0]
    faster("Scoring a million against one KMeans fit", scoring, one_fit, 10)
    faster(
        "A million-row CSV against to_csv",
        timed(lambda: to_csv(large.customers))[0],
        timed(lambda: large.customers.to_csv(index=False).encode("utf-8-sig"))[0],
        2,
    )

    wide = data.write("wide.csv", wide_table(400, 200))
    print(f"200 features on 400 rows: {timed(partial(finished, wide))[0]:.2f} s")

    result = sg.segment(data.retail)
    months = timed(lambda: month_by_month.__wrapped__(result.study, result.recipe))[0]
    faster("Twelve monthly snapshots against one rfm run", months, timed(partial(sg.rfm, data.retail))[0], 1 / 3)
    exports = timed(lambda: [result._export(kind) for kind in EXPORTS])[0]
    faster("All four exports against segmenting", exports, timed(partial(finished, data.retail))[0], 1)


def next_products(data: Data) -> None:
    """All that the picks take once the lines are read, the cards' share of it too."""

    def picking(file: Path) -> float:
        def once() -> float:
            result = sg.segment(file, product="")
            recipe = result.recipe.changed(product=None)
            result.study.segmentation(recipe), result.study.data.baskets(recipe.reading)
            return timed(lambda: cast(Products, products(result.study, recipe)).picks(), 1)[0]

        return min(once() for _ in range(3))

    usual_size, tenfold = picking(data.retail), picking(data.retail_tenfold)
    at_most("Next and new products on Online Retail", usual_size, 1, "s")
    at_most("The same for ten times the customers, against that", tenfold / usual_size, 10, "times as long")


def survey(data: Data) -> None:
    """Seconds. Every row starts from the file, so it includes reading."""
    rows: dict[str, list[float]] = {}
    for customers in (10_000, 100_000):
        for name, (work, arguments) in _jobs(data, customers).items():
            rows.setdefault(name, []).extend([timed(work, 2)[0], command(*arguments)[0]])
    columns = pd.MultiIndex.from_product([["10,000 customers", "100,000"], ["Python", "command"]])
    print(pd.DataFrame.from_dict(rows, orient="index", columns=columns).round(2).to_string())
    print(f"Cold start: --help takes {command('--help')[0]:.2f} s")


def _jobs(data: Data, customers: int) -> dict[str, tuple[Callable[[], object], list[object]]]:
    shop, out = generate.shop(customers, SEED), ["--out", data.folder / "out"]
    log, model_file = data.write("shop.csv", shop), data.folder / "model.json"
    log.with_suffix(".gz").write_bytes(gzip.compress(log.read_bytes(), 1))
    with zipfile.ZipFile(log.with_suffix(".zip"), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.write(log, log.name)
    shop.to_parquet(log.with_suffix(".parquet"))
    shop.to_excel(log.with_suffix(".xlsx"), index=False)
    shop.to_csv(
        log.with_suffix(".txt"), sep=";", decimal=",", date_format="%d.%m.%Y %H:%M", encoding="utf-16", index=False
    )
    model = sg.segment(log).model
    model.save(model_file)

    details = ["email", "country", "signup_channel", "accepts_marketing"]
    people = shop[["customer_id", *details]].dropna().drop_duplicates()
    parts = [data.write("lines.csv", shop.drop(columns=details)), data.write("people.csv", people)]
    groups = data.write("groups.csv", generate.campaign(shop)[0])

    def segmenting(kinds: str = "", **options: object) -> tuple[Callable[[], object], list[object]]:
        flags = [
            part
            for name, value in options.items()
            for part in (f"--{name.replace('_', '-')}", value)
            if part is not True
        ]
        return lambda: sg.segment(log, **options).save(out[1], export=kinds or ()), [
            "segment",
            log,
            *flags,
            *out,
            *(["--export", kinds] if kinds else []),
        ]

    formats = {suffix: log.with_suffix(f".{suffix}") for suffix in ("csv", "txt", "gz", "zip", "parquet", "xlsx")}
    dates = ["2025-09-30", "2025-12-31"]
    return {
        **{
            f"rfm, {suffix}": (lambda path=path: sg.rfm(path).save(out[1]), ["rfm", path, *out])
            for suffix, path in formats.items()
        },
        **{f"skew {skew}": segmenting(skew=skew) for skew in get_args(Skew)},
        **{f"method {method}": segmenting(method=method) for method in list(METHODS)[1:]},
        "use rules": segmenting(use_rules=True),
        "products": segmenting(extras="products"),
        "mix": segmenting(mix="category"),
        "varimax": segmenting(reduce="varimax"),
        "unusual": segmenting(purpose="unusual"),
        **{f"export {kind}": segmenting(kind) for kind in EXPORTS},
        "score": (lambda: model.score(log).save(out[1]), ["score", model_file, log, *out]),
        "movement": (
            lambda: to_csv(model.movement(log, *dates).frame()),
            ["movement", model_file, log, "--from", dates[0], "--to", dates[1], *out],
        ),
        "joined files": (lambda: sg.segment(parts).save(out[1]), ["segment", *parts, *out]),
        "plan and lists": segmenting("lists", control=10, contact_cost=0.1),
        "measure": (
            lambda: sg.measure(groups, log, *dates).save(data.folder / "measured"),
            ["measure", groups, log, "--from", dates[0], "--to", dates[1], "--out", data.folder / "measured"],
        ),
        "backtest": (lambda: sg.backtest(log).save(out[1]), ["backtest", log, *out]),
        "sql": (
            lambda: model.sql("postgres", "orders"),
            ["sql", model_file, "--dialect", "postgres", "--table", "orders"],
        ),
    }
