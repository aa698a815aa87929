"""The tools that Syntaur is timed beside, installed in a folder outside the repository."""

import subprocess
from pathlib import Path

CRATES = {"rippy": "rippy-cli@0.2.6", "longline": "longline@0.21.3", "wt": "worktrunk@0.67.0"}
PACKAGES = {"cc-safety-net": "cc-safety-net@2.4.5", "backlog": "backlog.md@1.52.0"}

TASK = """---
id: TASK-{number}
title: Task {number}
status: To Do
assignee: []
created_date: '2027-01-01 09:00'
labels: []
dependencies: []
---

## Description

One step of the work, in a sentence or two.

## Acceptance Criteria
<!-- AC:BEGIN -->
- [ ] #1 It works
<!-- AC:END -->
"""


def install(folder: Path) -> None:
    for program, crate in CRATES.items():
        if not (folder / "bin" / program).exists():
            subprocess.run(["cargo", "install", "--locked", "--root", folder, crate], check=True)
    if not all((folder / "node_modules/.bin" / program).exists() for program in PACKAGES):
        subprocess.run(["npm", "install", "--prefix", folder, *PACKAGES.values()], check=True)


def hooks(folder: Path) -> list[str]:
    """As benches.hook takes them."""
    return [
        f"rippy='{folder}/bin/rippy' --mode claude",
        f"longline='{folder}/bin/longline'",
        f"cc-safety-net='{folder}/node_modules/.bin/cc-safety-net' hook --coding-cli",
    ]


def backlog(folder: Path) -> str:
    """Its own executable, which spares it the start of Node."""
    return str(next((folder / "node_modules").glob("backlog.md-*/backlog")))


def make_backlog(project: Path, tasks: int) -> None:
    (project / "backlog/tasks").mkdir(parents=True)
    settings = 'project_name: "bench"\nfilesystem_only: true\ncheck_active_branches: false\n'
    (project / "backlog/config.yml").write_text(settings)
    for number in range(1, tasks + 1):
        path = project / f"backlog/tasks/task-{number} - Task-{number}.md"
        path.write_text(TASK.format(number=number))
