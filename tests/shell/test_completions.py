"""Tab in real, interactive shells, set up by the lines that the manual gives."""

import os
import pty
import re
import select
import subprocess
from pathlib import Path

import pytest

from benches.product import Product, environment, run

MANUAL = Path(__file__).resolve().parents[2] / "docs/doctor.md"
START_UP_FILES = {"bash": ".bashrc", "zsh": ".zshrc", "fish": ".config/fish/config.fish"}
# It is there only to end a shell that waits for ever.
DEADLINE_SECONDS = 60


def read_until(terminal: int, awaited: bytes) -> None:
    shown = b""
    while awaited not in shown:
        assert select.select([terminal], [], [], DEADLINE_SECONDS)[0], shown
        shown += os.read(terminal, 4096)


@pytest.mark.parametrize("shell", START_UP_FILES)
def test_tab_completes_a_command_and_a_slug(product: Product, tmp_path: Path, shell: str):
    env = environment(tmp_path) | {"TERM": "xterm"}
    env["PATH"] = f"{product.folder}:{env['PATH']}"
    objective = ["--objective", "Draw the tables."]
    run(product.cli("create-assignment", "Design it", "--one-off", *objective), tmp_path, env)
    row = re.search(rf"^\| {shell} \| `(.*)` \|$", MANUAL.read_text(), re.MULTILINE)
    start_up = tmp_path / START_UP_FILES[shell]
    start_up.parent.mkdir(parents=True, exist_ok=True)
    start_up.write_text(row[1].replace(r"\|", "|") + "\necho Loaded\n")
    # Or fish would leave a process behind that reads every manual page.
    (tmp_path / ".local/share/fish/generated_completions").mkdir(parents=True)

    terminal, theirs = pty.openpty()
    streams = {"stdin": theirs, "stdout": theirs, "stderr": theirs}
    with subprocess.Popen(["setsid", "-c", shell, "-i"], cwd=tmp_path, env=env, **streams) as child:
        try:
            read_until(terminal, b"Loaded")
            os.write(terminal, b"syntaur brie\tdesi\t\n")
            read_until(terminal, b"Draw the tables.")
        finally:
            child.kill()
            os.close(terminal)
            os.close(theirs)
