"""A user's throwaway home, with two repositories and a terminal."""

from __future__ import annotations

import json
import shlex
import shutil
import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path
from typing import Any

from .steps import Json

SLUG = "design-the-schema"
TIMEOUT_SECONDS = 90


def is_offline() -> bool:
    return len(Path("/proc/net/route").read_text().splitlines()) <= 1


class World:
    def __init__(self, root: Path, product: Path) -> None:
        self.home = root / "my home"
        self.repo = self.home / "code/my-repo"
        self.other_repo = self.home / "code/other-repo"
        self.store = self.home / ".syntaur"
        self.mission = self.store / "missions/billing"
        self.assignment = self.mission / "assignments" / SLUG
        self.bin = self.home / ".local/bin"
        self.bin.mkdir(parents=True)

        git = shutil.which("git")
        assert git, "git is not on PATH"
        self.put_on_path(Path(git))
        path = f"{self.bin}:{product}:/usr/bin:/bin"
        # Nothing is inherited, so neither a real key nor an outer agent's session leaks in.
        self.env = {"HOME": str(self.home), "PATH": path, "SHELL": "/bin/bash", "USER": "ada"}
        # The hosts run login shells, and /etc/profile resets PATH.
        (self.home / ".profile").write_text(f"export PATH={shlex.quote(path)}\n")
        (self.home / ".gitconfig").write_text("[user]\nname = Ada\nemail = ada@example.com\n")
        for repo in (self.repo, self.other_repo):
            (repo / "src").mkdir(parents=True)
            (repo / "src/lib.txt").write_text("first line\n")
            for command in ("init -b main", "add .", "commit -m Start"):
                self.run("git", *command.split(), cwd=repo)

    def put_on_path(self, program: Path) -> None:
        (self.bin / program.name).symlink_to(program)

    def run(self, *command: str | Path, cwd: Path | None = None) -> str:
        """Run a command in the user's terminal. It must succeed."""
        done = subprocess.run(
            command,
            cwd=cwd or self.repo,
            env=self.env,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=TIMEOUT_SECONDS,
            check=False,
        )
        assert done.returncode == 0, f"{command}: {done.returncode}\n{done.stdout}{done.stderr}"
        return done.stdout

    def syntaur(self, *args: str | Path) -> str:
        return self.run("syntaur", *args)

    def report(self, *args: str | Path) -> Any:
        return json.loads(self.syntaur(*args, "--json"))

    def create_work(self) -> None:
        self.syntaur("create-mission", "Billing")
        self.syntaur("create-assignment", "Design the schema", "--mission", "billing")

    def configure(self, settings: Json) -> None:
        """Write the project's hooks.yaml, which nobody has trusted yet."""
        (self.repo / ".syntaur").mkdir(exist_ok=True)
        (self.repo / ".syntaur/hooks.yaml").write_text(json.dumps(settings))

    def configure_user(self, settings: Json) -> None:
        """Write the user's own hooks.yaml."""
        (self.home / ".config/syntaur").mkdir(parents=True, exist_ok=True)
        (self.home / ".config/syntaur/hooks.yaml").write_text(json.dumps(settings))

    def trust(self, settings: Json) -> None:
        self.configure(settings)
        self.syntaur("trust", "--yes")

    def sessions(self) -> dict[str, str]:
        """Each session's status, as `syntaur sessions` reports it."""
        return {row["sessionId"]: row["status"] for row in self.report("sessions")}

    def stored_sessions(self) -> dict[str, str]:
        """The same as the hook left it: `syntaur sessions` would first stop a dead host's row."""
        with closing(sqlite3.connect(self.store / "syntaur.db")) as db:
            return dict(db.execute("SELECT session_id, status FROM sessions"))

    def hook_failures(self) -> list[str]:
        """What the hook recorded instead of troubling its host."""
        log = self.store / "state/failures.jsonl"
        return log.read_text().splitlines() if log.exists() else []
