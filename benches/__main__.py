"""Time everything: each hook event for each host, each command and each endpoint, beside the peers.

It prints markdown tables, and takes about a quarter of an hour.
"""

import argparse
import subprocess
import sys
from pathlib import Path

from benches import peers
from benches.product import add_bin_option


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_bin_option(parser)
    parser.add_argument(
        "--peers",
        type=Path,
        required=True,
        metavar="DIR",
        help="a folder outside the repository, where the peers are installed if they are missing",
    )
    args = parser.parse_args()
    folder = args.peers.resolve()
    peers.install(folder)
    for name, *more in (
        ["hook", "--runs", "300", *peers.hooks(folder)],
        ["events"],
        ["snapshots"],
        ["limits"],
        ["store", "--backlog", peers.backlog(folder)],
        ["merging", "--worktrunk", str(folder / "bin/wt")],
        ["growth"],
        ["runs"],
        ["dashboard"],
        ["pages"],
    ):
        line = [sys.executable, "-m", f"benches.{name}", "--bin", args.product.folder, *more]
        subprocess.run(line, check=True)


if __name__ == "__main__":
    main()
