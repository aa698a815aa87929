"""Drives the real hosts against a scripted model, in a throwaway home."""

from .claude import Claude
from .codex import Codex
from .host import Host, Session
from .steps import Edit, Result, Shell, Subagent, Tool, Write
from .world import SLUG, World

__all__ = [
    "SLUG",
    "Claude",
    "Codex",
    "Edit",
    "Host",
    "Result",
    "Session",
    "Shell",
    "Subagent",
    "Tool",
    "World",
    "Write",
]
