import os
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import pytest

pytest.register_assert_rewrite("rig")

from rig import Claude, Codex, Host, World  # noqa: E402
from rig.world import is_offline  # noqa: E402


@pytest.fixture(scope="session")
def product() -> Path:
    """The folder with the two executables."""
    if not is_offline() or "SYNTAUR_BIN" not in os.environ:
        pytest.exit("Use tests/hosts/run, which keeps the hosts off the network.", returncode=1)
    return Path(os.environ["SYNTAUR_BIN"])


@pytest.fixture
def world(product: Path) -> Iterator[World]:
    # Not in /tmp, which both the boundary and Codex's sandbox leave open.
    with tempfile.TemporaryDirectory(prefix="host-test-", dir="/var/tmp") as root:
        yield World(Path(root).resolve(), product)


@pytest.fixture
def ruff(world: World) -> list[str]:
    """The command of a real linter, from this suite's requirements."""
    world.put_on_path(Path(sys.executable).with_name("ruff"))
    return ["ruff", "check", "--no-cache", "--select", "F"]


@pytest.fixture
def claude(world: World) -> Claude:
    return Claude(world)


@pytest.fixture
def codex(world: World) -> Codex:
    return Codex(world)


@pytest.fixture(params=["claude", "codex"])
def bare_host(request: pytest.FixtureRequest) -> Host:
    """Each host in turn, on PATH, before Syntaur is set up."""
    return request.getfixturevalue(request.param)


@pytest.fixture
def host(bare_host: Host) -> Host:
    """Each host in turn, with our plugin and one assignment that nobody has grabbed."""
    bare_host.install()
    return bare_host
