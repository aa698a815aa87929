import os
import tempfile
from collections.abc import Iterator
from pathlib import Path

import pytest

pytest.register_assert_rewrite("fenced")

from fenced import Agent  # noqa: E402


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addoption("--quick", action="store_true", help="leave out the tests marked `slow`")
    parser.addoption(
        "--list-refusals",
        action="store_true",
        help="print each refused system call, even one that a tool hides (needs strace and -rP)",
    )


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "slow: not part of the quick trial")
    if config.getoption("--quick"):
        config.option.markexpr = "not slow"


@pytest.fixture
def agent(request: pytest.FixtureRequest) -> Iterator[Agent]:
    if "SYNTAUR_BIN" not in os.environ:
        pytest.exit("Use tests/fence/run, which installs the toolchains.", returncode=1)
    # Not in /tmp, which the fence leaves open.
    with tempfile.TemporaryDirectory(prefix="fence-", dir="/var/tmp") as root:
        agent = Agent(Path(root).resolve(), Path(os.environ["SYNTAUR_BIN"]))
        trace = agent.root / "trace"
        if request.config.getoption("--list-refusals"):
            options = "-DDD --follow-forks --seccomp-bpf --failed-only --trace=%file,bind -A"
            agent.launcher = ["strace", *options.split(), f"--output={trace}"]
        yield agent
        agent.await_snapshots()
        if trace.exists():
            lines = trace.read_text(errors="replace").splitlines()
            calls = {line.split(maxsplit=1)[1] for line in lines if "= -1 EACCES" in line}
            print(*sorted(call for call in calls if "/unfenced" not in call), sep="\n")
