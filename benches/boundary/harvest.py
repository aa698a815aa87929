"""Finding shell commands in other projects' READMEs, Makefiles, scripts and CI files."""

import json
import os
import re
import subprocess
import textwrap
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

# Larger scripts are generated ones, such as `configure`, which nobody types.
MAX_BYTES = 64 << 10
MAX_COMMAND_LINES = 60
SHELL_FENCES = ("sh", "bash", "shell", "zsh")
FENCE = re.compile(r"^ *```+ *(\S*).*\n((?:.*\n)*?) *```", re.M)
PROMPTED = re.compile(r"^\s*\$ ((?:.*\\\n)*.*)", re.M)
RECIPE = re.compile(r"^\t[@+-]*((?:.*\\\n)*.*)", re.M)
CI_STEP = re.compile(r"^( *(?:- )?)(?:run|script|install|before_script|after_success):(.*)")


def from_markdown(text: str) -> Iterator[str]:
    for language, block in FENCE.findall(text):
        if prompted := PROMPTED.findall(block):
            yield from prompted
        elif language in SHELL_FENCES:
            yield textwrap.dedent(block)


def from_makefile(text: str) -> Iterator[str]:
    """Make's variables become the shell's, which leaves their values just as unknown."""
    for recipe in RECIPE.findall(text):
        recipe = re.sub(r"(?<!\$)\$[@<^*]", "${TARGET}", recipe)
        yield re.sub(r"(?<!\$)\$\((\w+)\)", r"${\1}", recipe).replace("$$", "$")


def from_workflow(text: str) -> Iterator[str]:
    lines = re.sub(r"\$\{\{.*?\}\}", "${EXPRESSION}", text).split("\n")
    for number, line in enumerate(lines):
        if not (step := CI_STEP.match(line)):
            continue
        inner, value, below = " " * (len(step[1]) + 1), step[2].strip(), []
        for following in lines[number + 1 :]:
            if following.strip() and not following.startswith(inner):
                break
            below.append(following)
        block = textwrap.dedent("\n".join(below))
        if value.startswith("|"):
            yield block
        elif value.startswith(">"):
            yield " ".join(block.split())
        elif value:
            yield re.sub(r"^(['\"])(.*)\1$", r"\2", value)
        else:
            yield from re.findall(r"^- (\w.*)", block, re.M)


def from_package(text: str) -> Iterator[str]:
    try:
        manifest = json.loads(text)
    except ValueError:
        return
    match manifest:
        case {"scripts": dict(scripts)}:
            yield from (script for script in scripts.values() if isinstance(script, str))


def reader_for(name: str) -> Callable[[str], Iterable[str]] | None:
    if name.endswith(".md") or name == "METADATA":  # a Python package's README
        return from_markdown
    if name in ("Makefile", "GNUmakefile") or name.endswith(".mk"):
        return from_makefile
    if name.endswith((".yml", ".yaml")):
        return from_workflow
    if name.endswith((".sh", ".bash")):
        return lambda script: [script]
    return from_package if name == "package.json" else None


def is_complete(code: str) -> bool:
    """With -n, bash parses the code and runs none of it."""
    if code.endswith("\\") or "\0" in code:
        return False
    done = subprocess.run(["bash", "-n"], input=code.encode(), capture_output=True)
    return done.returncode == 0 and not done.stderr


def split(script: str) -> Iterator[str]:
    """Each top-level command. A line that starts none, such as sample output, is left out."""
    lines, start = script.split("\n"), 0
    while start < len(lines):
        first, length = lines[start].strip(), 1
        if first and not first.startswith("#"):
            for count in range(1, min(MAX_COMMAND_LINES, len(lines) - start) + 1):
                if is_complete(code := "\n".join(lines[start : start + count]).strip()):
                    yield code
                    length = count
                    break
        start += length


def harvest(folders: Iterable[Path]) -> dict[str, Path]:
    """Each distinct command, with the first file that has it.

    A script also counts as a whole, since its `cd` and its variables bear on its later lines.
    """
    scripts: dict[str, Path] = {}
    files = (
        Path(parent, name) for top in folders for parent, _, names in os.walk(top) for name in names
    )
    for file in sorted(files):
        read = reader_for(file.name)
        if read and file.is_file() and file.stat().st_size <= MAX_BYTES:
            for script in read(file.read_text(errors="replace")):
                scripts.setdefault(script.strip(), file)
    commands: dict[str, Path] = {}
    for script, file in scripts.items():
        parts = list(split(script))
        for command in [*parts, script] if len(parts) > 1 and is_complete(script) else parts:
            commands.setdefault(command, file)
    return commands
