"""The one-click samples."""

from dataclasses import dataclass

import pandas as pd
lazy from sklearn.datasets import load_iris

from segmentation.home import HOME
from segmentation.reading.source import Source
from segmentation.recipe import Reading
from segmentation.study.study import Study


@dataclass(frozen=True)
class Sample:
    title: str
    about: str
    icon: str
    file: str | None = None

    def source(self) -> Source:
        if self.file:
            return Source(f"{self.title} (generated sample)", (HOME / "sample_data" / self.file).read_bytes())

        iris = load_iris(as_frame=True)
        return Source(f"{self.title} (sample)", iris.data.assign(species=iris.target_names[iris.target]))

    def table(self) -> pd.DataFrame:
        return Study([self.source()]).customers(Reading()).frame


SAMPLES = {
    "shop": Sample(
        "Online shop",
        "Two years of orders, with products, costs and refunds. Generated.",
        ":material/shopping_bag:",
        "shop_orders.csv",
    ),
    "rfm": Sample(
        "RFM table", "One row per customer: recency, frequency, spend. Generated.", ":material/table:", "rfm_table.csv"
    ),
    "bank": Sample(
        "Bank customers",
        "Very skewed channel counts, and a few odd accounts. Generated.",
        ":material/account_balance:",
        "bank_customers.csv",
    ),
    "iris": Sample("Iris flowers", "Fisher's classic measurements, from scikit-learn.", ":material/local_florist:"),
}
