"""The inputs, generated with seeds that no test or tuning uses."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd

from sample_data import generate
from segmentation.export.delimited import to_csv

SEED = 9001


def wide_table(customers: int, features: int = 20) -> pd.DataFrame:
    random = np.random.default_rng(SEED)
    habits = random.normal(size=(customers, 4)) @ random.normal(0, 0.5, (4, features))
    return pd.DataFrame(np.exp(2 + habits + random.normal(0, 0.7, habits.shape)).round(1)).add_prefix("channel_")


def invoice_lines(customers: int, per_order: float, seed: int = SEED) -> pd.DataFrame:
    """Online Retail's columns."""
    random, orders = np.random.default_rng(seed), generate.orders(customers, seed)
    lines = orders.loc[orders.index.repeat(random.geometric(1 / per_order, len(orders)))].reset_index(drop=True)
    product = random.integers(0, 4000, len(lines))
    moment = lines.order_date + pd.to_timedelta(480 + lines.order_id % 600, unit="min")
    return pd.DataFrame(
        {
            "InvoiceNo": lines.order_id,
            "StockCode": product + 20_000,
            "Description": pd.Categorical.from_codes(product, [f"DECORATIVE HOUSEHOLD ITEM {n}" for n in range(4000)]),
            "Quantity": random.geometric(0.15, len(lines)) * np.where(lines.order_id % 60, 1, -1),
            "InvoiceDate": moment.astype("datetime64[s]"),
            "UnitPrice": random.lognormal(0.8, 0.9, 4000).round(2)[product],
            "CustomerID": lines.customer_id,
            "Country": "United Kingdom",
        }
    )


@dataclass
class Data:
    folder: Path
    real_retail: Path | None
    logs: list[Path]

    def write(self, name: str, frame: pd.DataFrame) -> Path:
        (self.folder / name).write_bytes(to_csv(frame))
        return self.folder / name

    @cached_property
    def retail(self) -> Path:
        return self.real_retail or self.write("retail.csv", invoice_lines(4_400, 29))

    @cached_property
    def retail_tenfold(self) -> Path:
        lines = pd.read_csv(self.retail, dtype=str)
        copies = [
            lines.assign(CustomerID=f"{n}" + lines.CustomerID, InvoiceNo=lines.InvoiceNo + f"{n}") for n in range(10)
        ]
        return self.write("retail10.csv", pd.concat(copies))

    @cached_property
    def million(self) -> pd.DataFrame:
        return generate.rfm_table(1_000_000, SEED)
