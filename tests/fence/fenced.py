"""An agent in a worktree of an empty home, whose commands run as a host would run them."""

from __future__ import annotations

import json
import os
import re
import subprocess
import sys
import tempfile
import time
import uuid
from dataclasses import dataclass
from functools import cache
from pathlib import Path

TIMEOUT_SECONDS = 180
SESSION = "trial"
TOOLS = Path(sys.prefix)
# These say how this machine reaches its registries. Nothing else is inherited.
NETWORK_VARIABLES = re.compile(r"(?i)proxy$|_ca_|_cainfo$|cert|registr|index")
# This leaves a file in the home only where there is no fence.
PROOF = '(: >"$HOME/unfenced") 2>/dev/null; exec "$@"'


def output_of(*command: str) -> str:
    return subprocess.run(command, capture_output=True, text=True, check=False).stdout.strip()


@cache
def registry_settings() -> dict[str, str]:
    """The user's own registries, as variables that each tool reads."""
    settings = {name: value for name, value in os.environ.items() if NETWORK_VARIABLES.search(name)}
    registry = output_of("npm", "config", "get", "registry")
    settings |= {"npm_config_registry": registry, "YARN_NPM_REGISTRY_SERVER": registry}
    for key, names in [
        ("index-url", ["PIP_INDEX_URL", "UV_DEFAULT_INDEX"]),
        ("cert", ["PIP_CERT", "SSL_CERT_FILE"]),
    ]:
        if value := output_of(sys.executable, "-m", "pip", "config", "get", f"global.{key}"):
            settings = dict.fromkeys(names, value) | settings
    return settings


@cache
def search_path() -> list[str]:
    """The real Rust and Python come first, since version managers look in the user's home."""
    rust = output_of("rustc", "--print", "sysroot")
    return [f"{rust}/bin", f"{sys.base_prefix}/bin", *os.environ["PATH"].split(":")]


def installed_tools() -> dict[str, Path]:
    modules = TOOLS / "node_modules"
    return {
        "bun": min(modules.glob("@oven/bun-linux-*/bin/bun"), key=lambda path: len(str(path))),
        "pnpm": modules / "pnpm/bin/pnpm.cjs",
        "yarn": modules / "@yarnpkg/cli-dist/bin/yarn.js",
        "yarnpkg": modules / "yarn/bin/yarn.js",
        "uv": TOOLS / "bin/uv",
        "pre-commit": TOOLS / "bin/pre-commit",
    }


@dataclass(frozen=True)
class Outcome:
    status: int
    output: str
    remark: str = ""
    """What the hook told the agent afterwards."""


class Agent:
    def __init__(self, root: Path, product: Path) -> None:
        self.root = root
        self.home = root / "home"
        self.repo = self.home / "app"
        self.launcher: list[str] = []
        """What each command is started through, outside the fence."""
        programs = root / "bin"
        programs.mkdir()
        self.repo.mkdir(parents=True)
        for name, program in installed_tools().items():
            (programs / name).symlink_to(program)
        path = ":".join([str(product), str(programs), *search_path()])
        self.env = registry_settings() | {"HOME": str(self.home), "PATH": path, "TERM": "xterm"}
        self.env |= {"USER": "ada", "SHELL": "/bin/bash", "LANG": "C.UTF-8"}
        (self.home / ".gitconfig").write_text("[user]\nname = Ada\nemail = ada@example.com\n")
        (self.repo / "notes.txt").write_text("first line\n")
        self.as_user("git init -b main && git add . && git commit -m Start && syntaur init")
        self.workspace = self.grab("build")
        self.tell_hook("SessionStart", source="startup")

    def grab(self, slug: str) -> Path:
        self.as_user(f"syntaur create-assignment {slug} --one-off")
        grabbed = json.loads(self.as_user(f"syntaur grab {slug} --worktree --json 2>/dev/null"))
        return Path(grabbed["workspaceRoot"])

    def write(self, files: dict[str, str]) -> None:
        for name, text in files.items():
            (self.workspace / name).parent.mkdir(parents=True, exist_ok=True)
            (self.workspace / name).write_text(text)

    def as_user(self, command: str) -> str:
        """Run a command in the main checkout, with no fence. It must succeed."""
        done = self._start(["bash", "-c", command], self.repo)
        assert done.status == 0, f"{command}\n{done.output}"
        return done.output

    def tell_hook(self, event: str, **fields: object) -> dict[str, str]:
        payload = {"hook_event_name": event, "session_id": SESSION, "cwd": str(self.workspace)}
        done = self._start(
            ["syntaur-hook", "opencode"], self.workspace, json.dumps(payload | fields)
        )
        assert done.status == 0, done.output
        reply: dict[str, str] = json.loads(done.output or "{}").get("hookSpecificOutput", {})
        return reply

    def run(self, command: str, is_fenced: bool = True) -> Outcome:
        """Run a command that the hook passes, and check on which side of the fence it ran."""
        call = {"tool_name": "bash", "tool_input": {"command": command}}
        call["tool_use_id"] = str(uuid.uuid4())
        before = self.tell_hook("PreToolUse", **call)
        assert "permissionDecision" not in before, before
        entering = ["env", f"SYNTAUR_SESSION_ID={SESSION}", "syntaur-hook", "--fence", "opencode"]
        shell = ["bash", "-c", PROOF, "proof", "bash", "-c", command]
        done = self._start([*self.launcher, *entering, *shell], self.workspace)
        assert (self.home / "unfenced").exists() != is_fenced, f"{command}\n{done.output}"
        (self.home / "unfenced").unlink(missing_ok=True)
        event = "PostToolUseFailure" if done.status else "PostToolUse"
        after = self.tell_hook(event, tool_response=done.output, **call)
        return Outcome(done.status, done.output, after.get("additionalContext", ""))

    def does(self, *commands: str, is_fenced: bool = True) -> str:
        """Each command must succeed, with no word of a refusal. Returns all that they printed."""
        printed = ""
        for command in commands:
            outcome = self.run(command, is_fenced)
            assert outcome.status == 0, f"{command}\n{outcome.output}"
            assert not re.search("(?i)permission denied|EACCES", outcome.output), outcome.output
            assert "fence/" not in outcome.remark, outcome.remark
            printed += outcome.output
        return printed

    def await_snapshots(self) -> None:
        """Wait for the hook's detached copy, whose arguments name the workspace."""
        deadline = time.monotonic() + TIMEOUT_SECONDS
        while output_of("pgrep", "--full", f"syntaur-hook .*{self.root}"):
            assert time.monotonic() < deadline, "the hook never finished"
            time.sleep(0.05)

    def _start(self, command: list[str], cwd: Path, text: str = "") -> Outcome:
        # A pipe would stay open for as long as any server that the command starts.
        with tempfile.TemporaryFile("w+", errors="replace") as output:
            done = subprocess.run(
                command,
                cwd=cwd,
                env=self.env,
                input=text.encode(),
                stdout=output,
                stderr=output,
                timeout=TIMEOUT_SECONDS,
                check=False,
            )
            output.seek(0)
            return Outcome(done.returncode, output.read())
