"""Claude Code's own interface, in tmux, for the commands that a headless host does not have."""

from __future__ import annotations

import json
import shutil
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from .checks import eventually
from .claude import Claude, MessagesModel
from .steps import Result, Step
from .world import TIMEOUT_SECONDS, World

PROMPT = "\N{HEAVY RIGHT-POINTING ANGLE QUOTATION MARK ORNAMENT}"


class Terminal:
    def __init__(self, world: World, model: MessagesModel) -> None:
        self.world = world
        self.model = model

    def tmux(self, *args: str) -> str:
        return self.world.run("tmux", "-u", "-S", self.world.home.parent / "tmux", *args)

    def screen(self) -> str:
        return self.tmux("capture-pane", "-p", "-J")

    def wait_until(self, is_shown: Callable[[str], object]) -> None:
        deadline = time.monotonic() + TIMEOUT_SECONDS
        while not is_shown(screen := self.screen()):
            assert time.monotonic() < deadline, screen
            time.sleep(0.05)

    def open(self, *command: str) -> None:
        """Start the host in a new window, and wait for its prompt."""
        self.tmux("new-window", "-c", str(self.world.repo), *command)
        self.wait_until(lambda screen: PROMPT in screen and "mode on" in screen)

    def enter(self, text: str) -> None:
        # The space closes the menu of commands, which would take the Enter for itself.
        self.tmux("send-keys", "-l", f"{text} ")
        # An Enter that comes together with the text is taken for part of a paste.
        self.wait_until(lambda screen: text in screen.rpartition(PROMPT)[2])
        self.tmux("send-keys", "Enter")

    def play(self, *steps: Step) -> list[Result]:
        """Have the agent take these steps in one turn, and return a result for each."""
        calls = self.model.load(steps)
        self.enter(f"Go on with {uuid.uuid4().hex}.")
        self.wait_until(lambda _: calls[-1].output is not None)
        self.wait_until(lambda screen: "esc to interrupt" not in screen)
        return [call.result() for call in calls]


def has_processes(world: World) -> bool:
    own = f"HOME={world.home}".encode()
    for variables in Path("/proc").glob("[0-9]*/environ"):
        with suppress(OSError):
            if own in variables.read_bytes().split(b"\0"):
                return True
    return False


@contextmanager
def terminal(claude: Claude) -> Iterator[Terminal]:
    """Run the host for the length of the block. Only Syntaur can stop a write in it."""
    world = claude.world
    assert shutil.which("tmux"), "tmux is not on PATH"
    answered = {
        "hasCompletedOnboarding": True,
        "customApiKeyResponses": {"approved": ["dummy"]},
        "projects": {str(world.repo): {"hasTrustDialogAccepted": True}},
    }
    (world.home / ".claude.json").write_text(json.dumps(answered))
    with closing(MessagesModel()) as model:
        world.env |= claude.variables(model)
        window = Terminal(world, model)
        window.tmux("new-session", "-d", "-x", "200", "-y", "60", "sleep", "infinity")
        try:
            window.tmux("set-option", "-g", "remain-on-exit", "on")
            window.open("claude", "--permission-mode", "default", "--allowedTools", "Bash,Write")
            yield window
        finally:
            window.tmux("kill-server")
            # Each home has a daemon of its own, once a session has gone to the background.
            world.run("claude", "daemon", "stop", "--any")
            eventually(lambda: not has_processes(world))
    assert not world.hook_failures(), world.hook_failures()
