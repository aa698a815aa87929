"""What a scripted agent does, in terms that fit every host, and what comes of it."""

from __future__ import annotations

import json
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

Json = dict[str, Any]


@dataclass(frozen=True)
class Write:
    """Create or replace a file with the host's file tool, after moving to `cwd` if given."""

    path: Path | str
    text: str = "written by the agent\n"
    cwd: Path | None = None


@dataclass(frozen=True)
class Edit:
    """Replace one whole line with the host's file tool."""

    path: Path
    old: str
    new: str


@dataclass(frozen=True)
class Shell:
    """The host really runs this, so it must be harmless even if the hook lets it through."""

    command: str


@dataclass(frozen=True)
class Tool:
    """One host's own tool. Text as the input makes it a free-form call."""

    name: str
    input: Json | str


class Subagent:
    """Have a subagent take these steps, and wait for it. Their results stand in for its own."""

    def __init__(self, *steps: Step) -> None:
        self.steps = steps


@dataclass(frozen=True)
class Meanwhile:
    """What the user does between two of the agent's steps. It has no result."""

    act: Callable[[], object]


Step = Write | Edit | Shell | Tool | Subagent | Meanwhile


@dataclass(frozen=True)
class Result:
    output: str
    """What the model was told."""
    prompted: bool
    """Whether the host asked the user first."""

    def json(self) -> Json:
        """The object that a command printed, without the host's framing."""
        assert "{" in self.output, f"no JSON in: {self.output}"
        found: Json = json.JSONDecoder().raw_decode(self.output, self.output.index("{"))[0]
        return found
