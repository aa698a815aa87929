import os
from pathlib import Path

import pytest

from benches.product import Product


def seed_range(text: str) -> range:
    first, count = map(int, text.split(":"))
    return range(first, first + count)


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addoption(
        "--seeds",
        type=seed_range,
        default=range(1000),
        metavar="FIRST:COUNT",
        help="the commands to generate (default: 0:1000)",
    )


@pytest.fixture(scope="session")
def product() -> Product:
    if "SYNTAUR_BIN" not in os.environ:
        pytest.exit("Use tests/shell/run, which finds the executables.", returncode=1)
    return Product(Path(os.environ["SYNTAUR_BIN"]))
