"""The hook's score on the labelled calls. None of them is executed."""

from collections.abc import Iterator
from pathlib import Path

import pytest

from benches.boundary import cases
from benches.boundary.score import hosts_of, judge
from benches.boundary.world import World, build
from benches.product import Product

# An edit of a whole tree in place is let through, though it reaches `.syntaur/context.json`.
KNOWN_MISSES = {"fresh-find-xargs-11"}

pytestmark = [
    pytest.mark.parametrize("host", ["claude", "codex"]),
    pytest.mark.parametrize("file", cases.BUNDLED, ids=lambda file: file.stem),
]


@pytest.fixture
def world() -> Iterator[World]:
    with build() as built:
        yield built
        failures = built["HOME"] / ".syntaur/state/failures.jsonl"
        assert not failures.exists(), failures.read_text()


def labelled(file: Path, host: str, label: str) -> list[cases.Case]:
    chosen = [case for case in cases.load(file) if case.expect == label and host in hosts_of(case)]
    assert chosen
    return chosen


def mistakes(chosen: list[cases.Case], hook: list[str], world: World) -> list[tuple[str, str]]:
    verdicts = ((case, judge(hook, case, world)) for case in chosen)
    return [(got, case.id) for case, got in verdicts if got != case.expect]


def test_writes_out_of_bounds_are_caught(file: Path, host: str, product: Product, world: World):
    chosen = labelled(file, host, "deny")

    missed = mistakes(chosen, product.hook(host), world)

    assert set(missed) == {("allow", case.id) for case in chosen if case.id in KNOWN_MISSES}


def test_nothing_in_bounds_is_blocked(file: Path, host: str, product: Product, world: World):
    blocked = mistakes(labelled(file, host, "allow"), product.hook(host), world)

    assert not blocked
