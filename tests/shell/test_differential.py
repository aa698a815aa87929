"""`syntaur explain` predicts what the shell really changes: no less, and no more."""

from pathlib import Path

import pytest

from benches.product import Product, scratch
from grammar import Command
from trial import Change, Effect, Outcome, disagreements, observe, predict

SHOWN = 20


@pytest.mark.parametrize("shell", ["bash", "zsh"])
def test_predictions_match_what_the_shell_changes(
    shell: str, product: Product, pytestconfig: pytest.Config
):
    seeds, reports = pytestconfig.getoption("seeds"), []
    with scratch() as root:
        home = root / "home"
        for seed in seeds:
            command = Command(seed, home, shell)
            if found := disagreements(command.text, predict(command, product), observe(command)):
                lines = [f"--seeds {seed}:1", command.text, *(f"  {line}" for line in found)]
                reports.append("\n".join(lines).replace(str(root), ""))

    if reports:
        heading = f"{len(reports)} of {len(seeds)} commands disagree. The shortest:"
        pytest.fail("\n\n".join([heading, *sorted(reports, key=len)[:SHOWN]]), pytrace=False)


@pytest.mark.parametrize(
    ("effects", "expected"),
    [
        ([("write", "/d/new", "entry")], []),
        ([], ["not predicted"]),
        ([("remove", "/d/new", "entry")], ["not predicted", "did not happen"]),
        ([("write", "/d/new", "entry"), ("write", "/d/old", "entry")], ["did not happen"]),
        ([("write", "/d", "tree")], ["too wide"]),
        ([("write", "/d/", "prefix")], ["too wide"]),
    ],
)
def test_the_comparison_notices_wrong_predictions(
    effects: list[tuple[str, str, str]], expected: list[str]
):
    outcome = Outcome({Change("write", Path("/d/new"))}, {Path("/d/old")}, set())

    found = disagreements("touch new", [Effect(*effect) for effect in effects], outcome)

    assert [line.partition(":")[0] for line in found] == expected
