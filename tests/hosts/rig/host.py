"""What the tests may ask of any host."""

from __future__ import annotations

import json
import os
import platform
import subprocess
import tempfile
import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar

from .model import Model
from .steps import Json, Result, Step
from .world import TIMEOUT_SECONDS, World

NODE_MODULES = Path(os.environ.get("SYNTAUR_HOSTS", Path(__file__).parents[1])) / "node_modules"
NPM_PLATFORM = "linux-arm64" if platform.machine() == "aarch64" else "linux-x64"


class Process:
    """A host that reads and writes one JSON message per line."""

    def __init__(self, command: Sequence[str], cwd: Path, env: dict[str, str]) -> None:
        self._stderr = tempfile.TemporaryFile("w+")  # noqa: SIM115 (closed in `close`)
        self._child = subprocess.Popen(
            command,
            cwd=cwd,
            env=env,
            encoding="utf-8",
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._stderr,
        )
        assert self._child.stdin
        assert self._child.stdout
        self._stdin, self._stdout = self._child.stdin, self._child.stdout
        self._watchdog = threading.Timer(TIMEOUT_SECONDS, self._child.kill)
        self._watchdog.daemon = True
        self._watchdog.start()

    def send(self, message: Json) -> None:
        print(json.dumps(message), file=self._stdin, flush=True)

    def receive(self) -> Json:
        line = self._stdout.readline()
        assert line, f"the host ended early or hung ({self._child.wait()}):\n{self.stderr()}"
        message: Json = json.loads(line)
        return message

    def finish(self) -> list[Json]:
        """Let the host exit by itself, and return its last messages."""
        self._stdin.close()
        messages = [json.loads(line) for line in self._stdout]
        assert self._child.wait() == 0, f"exit status {self._child.returncode}:\n{self.stderr()}"
        return messages

    def is_reaped(self) -> bool:
        return self._child.returncode is not None

    def kill(self) -> None:
        self._child.kill()
        self._child.wait()

    def stderr(self) -> str:
        self._stderr.seek(0)
        return self._stderr.read()

    def close(self) -> None:
        self._watchdog.cancel()
        self.kill()
        for stream in (self._stdin, self._stdout, self._stderr):
            with suppress(BrokenPipeError):
                stream.close()


@dataclass(frozen=True)
class HookRun:
    event: str
    failed: bool
    detail: str


@dataclass(frozen=True)
class Earlier:
    """A session to go on with: under its own id, or as a fork."""

    id: str
    fork: bool


class Session(ABC):
    """A running host, and the user in front of it."""

    def __init__(self, process: Process, model: Model, approve: bool) -> None:
        self.process = process
        self.model = model
        self.approve = approve
        self.id = ""
        """The host's own id for the session; known once it has had a turn."""
        self.notices: list[str] = []
        """What hooks told the user alone; complete once the session has ended."""
        self.hook_runs: list[HookRun] = []
        self.before_answering: Callable[[], object] = lambda: None
        """What the user does while a permission prompt waits."""

    @abstractmethod
    def say(self, prompt: str) -> None:
        """Send a prompt, and wait for the end of the turn."""

    @abstractmethod
    def clear(self) -> None:
        """`/clear`"""

    @abstractmethod
    def compact(self) -> None:
        """`/compact`"""

    @abstractmethod
    def handle(self, message: Json) -> None:
        """Note a message from the host, and answer it if it is a permission prompt."""

    @abstractmethod
    def skills(self) -> set[str]:
        """The skills on offer in the last turn."""

    def play(self, *steps: Step) -> list[Result]:
        """Have the agent take these steps in one turn, and return a result for each."""
        calls = self.model.load(steps)
        self.say("Go on.")
        return [call.result() for call in calls]

    def context(self) -> str:
        """All that the model was told, other than the results of its calls."""
        return "\n".join(self.model.context)

    def window(self) -> str:
        """What the main agent could read in its latest request, results included."""
        return next(sent.text for sent in reversed(self.model.requests) if not sent.is_subagent)

    def is_approved(self, call_id: str) -> bool:
        self.model.calls[call_id].prompted = True
        self.before_answering()
        return self.approve

    def quit(self) -> None:
        for message in self.process.finish():
            self.handle(message)

    def kill(self) -> None:
        """SIGKILL, so no hook runs."""
        self.process.kill()


class Host(ABC):
    name: ClassVar[str]
    install_command: ClassVar[str]
    config_variable: ClassVar[str]
    settings_name: ClassVar[str]
    model_type: ClassVar[type[Model]]

    def __init__(self, world: World) -> None:
        self.world = world
        self.args: list[str] = []
        """Added to the host's command line."""
        executable = self.executable()
        assert executable.is_file(), f"{executable} is missing; use tests/hosts/run"
        world.put_on_path(executable)

    @abstractmethod
    def executable(self) -> Path: ...

    @abstractmethod
    def launch(self, model: Model, cwd: Path, earlier: Earlier | None) -> Process: ...

    @abstractmethod
    def connect(
        self, process: Process, model: Model, approve: bool, earlier: Earlier | None
    ) -> Session:
        """Get the launched host ready for its first prompt."""

    @abstractmethod
    def accept_plugin(self) -> None:
        """Do what the installer leaves to the user."""

    @abstractmethod
    def lift_sandbox(self) -> None:
        """Let the agent's commands run as the user's own would."""

    @property
    def config_dir(self) -> Path:
        return Path(self.world.env.get(self.config_variable, self.world.home / f".{self.name}"))

    @property
    def settings(self) -> Path:
        return self.config_dir / self.settings_name

    def write_settings(self, text: str) -> None:
        self.config_dir.mkdir(exist_ok=True)
        self.settings.write_text(text)

    def install(self) -> None:
        """The README's steps, up to the grab."""
        self.world.syntaur("setup", "--yes", "--allow-store")
        self.accept_plugin()
        self.world.create_work()

    @contextmanager
    def session(
        self,
        *,
        cwd: Path | None = None,
        resume: str | None = None,
        fork: bool = False,
        approve: bool = True,
    ) -> Iterator[Session]:
        """Run the host for the length of the block, and fail if any hook run did.

        By default the user approves every prompt, so only the hook can stop a write.
        """
        earlier = Earlier(resume, fork) if resume else None
        with (
            closing(self.model_type()) as model,
            closing(self.launch(model, cwd or self.world.repo, earlier)) as process,
        ):
            session = self.connect(process, model, approve, earlier)
            yield session
            if not process.is_reaped():
                session.quit()
        failures = [run for run in session.hook_runs if run.failed]
        assert not failures, f"the host reports failed hooks: {failures}"
        assert not self.world.hook_failures(), self.world.hook_failures()

    def play(self, *steps: Step, approve: bool = True) -> list[Result]:
        """A whole session of one turn."""
        with self.session(approve=approve) as session:
            return session.play(*steps)
