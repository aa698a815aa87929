"""The executables under test, and a home of their own to run them in."""

import argparse
import os
import shlex
import shutil
import subprocess
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

RELEASE = Path(__file__).resolve().parent.parent / "target/release"


@dataclass(frozen=True)
class Product:
    folder: Path

    def cli(self, *args: str) -> list[str]:
        return command([str(self.folder / "syntaur"), *args])

    def hook(self, host: str) -> list[str]:
        return command([str(self.folder / "syntaur-hook"), host])


def add_bin_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--bin",
        dest="product",
        metavar="DIR",
        type=lambda folder: Product(Path(folder).resolve()),
        default=Product(RELEASE),
        help="the folder of syntaur and syntaur-hook (default: target/release)",
    )


def command(words: list[str]) -> list[str]:
    """Make the program's path absolute, since it is started from another folder."""
    program = shutil.which(words[0])
    if program is None:
        raise SystemExit(f"cannot find the program {words[0]}")
    return [str(Path(program).absolute()), *words[1:]]


def run(argv: list[str], cwd: Path, env: Mapping[str, str]) -> str:
    """Return what a command prints. Its failure ends the benchmark."""
    done = subprocess.run(argv, cwd=cwd, env=env, input="", capture_output=True, text=True)
    if done.returncode != 0:
        raise SystemExit(f"`{shlex.join(argv)}` exited with {done.returncode}:\n{done.stderr}")
    return done.stdout


@contextmanager
def scratch(parent: str = "/var/tmp") -> Iterator[Path]:
    """A throwaway folder. By default it is outside /tmp, where the hook allows any write."""
    # A snapshot may still be written in the background.
    with tempfile.TemporaryDirectory(
        prefix="syntaur-bench-", dir=parent, ignore_cleanup_errors=True
    ) as folder:
        yield Path(folder).resolve()


def environment(home: Path) -> dict[str, str]:
    """Only PATH is inherited, so no real store, host settings or session is in reach."""
    return {
        "PATH": os.environ["PATH"],
        "HOME": str(home),
        "SHELL": "/bin/bash",
        "LC_ALL": "C.UTF-8",
        "GIT_CONFIG_NOSYSTEM": "1",
        "PYTHONDONTWRITEBYTECODE": "1",
    }
