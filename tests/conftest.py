import pytest
from hypothesis import HealthCheck, settings

import segmentation as sg
from sample_data import generate

pytest.register_assert_rewrite("tests.helpers")
settings.register_profile(
    "quick", max_examples=60, derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.register_profile("long", settings.get_profile("quick"), max_examples=3000, derandomize=False)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def shop():
    return generate.shop(1200, seed=3)


@pytest.fixture(scope="session")
def shop_file(shop, tmp_path_factory):
    path = tmp_path_factory.mktemp("shop") / "orders.csv"
    shop.to_csv(path, index=False)
    return path


@pytest.fixture(scope="session")
def segmented(shop_file):
    return sg.segment(shop_file)


@pytest.fixture(scope="session")
def table():
    return generate.rfm_table(600, seed=4)


@pytest.fixture(scope="session")
def bank():
    return generate.bank(1500, seed=2)
