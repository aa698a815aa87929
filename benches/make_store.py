"""Synthetic missions in 0.1.0's formats. One size always gives the same bytes.

Only source files are written; `syntaur rebuild` adds the derived ones.
"""

import random
import uuid
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path

MISSION_SIZE = 100
EPOCH = datetime(2026, 3, 1, tzinfo=UTC)
VERBS = "Add Audit Cache Design Document Fix Migrate Profile Refactor Test"
NOUNS = "billing cache checkout export importer login queue reports search webhooks"
WORDS = f"{NOUNS} the a when after before retry request row token slow fails returns checks".split()
WEIGHTS = {
    "pending": 30,
    "in_progress": 12,
    "blocked": 5,
    "review": 8,
    "completed": 42,
    "failed": 3,
}
LINKS = (
    "- [Plan](./plan.md)\n- [Scratchpad](./scratchpad.md)\n- [Handoff](./handoff.md)\n"
    "- [Decision Record](./decision-record.md)"
)


class Dice(random.Random):
    def prose(self, words: int) -> str:
        return " ".join(self.choices(WORDS, k=words)).capitalize() + "."

    def id(self) -> uuid.UUID:
        return uuid.UUID(int=self.getrandbits(128), version=4)


@dataclass(frozen=True)
class Work:
    title: str
    status: str
    depends_on: list[str]
    created: str
    updated: str

    @property
    def slug(self) -> str:
        return self.title.lower().replace(" ", "-")

    @property
    def has_begun(self) -> bool:
        return self.status != "pending"

    @property
    def is_done(self) -> bool:
        return self.status in ("review", "completed")


def make_missions(folder: Path, assignments: int) -> Path:
    """Write that many assignments, 100 to a mission. Return the last mission's folder."""
    dice = Dice(0)
    for number, written in enumerate(range(0, assignments, MISSION_SIZE), start=1):
        mission = folder / f"mission-{number}"
        write_mission(dice, mission, f"Mission {number}")
        earlier: list[Work] = []
        for _ in range(min(MISSION_SIZE, assignments - written)):
            work = invent(dice, earlier)
            earlier.append(work)
            write_assignment(dice, mission / "assignments" / work.slug, work)
            write_records(dice, mission / "assignments" / work.slug, work)
    return mission


def stamp(minutes: int) -> str:
    return (EPOCH + timedelta(minutes=minutes)).strftime("%Y-%m-%dT%H:%M:%SZ")


def write(path: Path, front: str, title: str, *blocks: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("\n\n".join([f"---\n{front}\n---", f"# {title}", *blocks]) + "\n")


def write_mission(dice: Dice, folder: Path, title: str) -> None:
    at = stamp(0)
    front = (
        f'id: {dice.id()}\nslug: {folder.name}\ntitle: "{title}"\narchived: false\n'
        f'archivedAt: null\narchivedReason: null\ncreated: "{at}"\nupdated: "{at}"\n'
        "externalIds: []\ntags: []"
    )
    overview, notes = f"## Overview\n\n{dice.prose(60)}", f"## Notes\n\n{dice.prose(15)}"
    write(folder / "mission.md", front, title, overview, notes)
    front = f'mission: {folder.name}\nupdated: "{at}"'
    write(folder / "agent.md", front, "Agent Instructions", dice.prose(45))
    (folder / "claude.md").write_text(f"# Claude Code Instructions\n\n{dice.prose(15)}\n")


def invent(dice: Dice, earlier: list[Work]) -> Work:
    """Only pending work depends on anything unfinished."""
    number = len(earlier) + 1
    title = f"{dice.choice(VERBS.split())} {dice.choice(NOUNS.split())} {number}"
    [status] = dice.choices(list(WEIGHTS), list(WEIGHTS.values()))
    pool = [
        work.slug for work in earlier[-12:] if status == "pending" or work.status == "completed"
    ]
    depends_on = dice.sample(pool, min(len(pool), dice.choice((0, 0, 1, 1, 2, 3))))
    return Work(title, status, depends_on, stamp(number), stamp(number + dice.randrange(40_000)))


def write_assignment(dice: Dice, folder: Path, work: Work) -> None:
    workspace = {
        "repository": "/home/user/app",
        "worktreePath": f"/home/user/trees/{work.slug}",
        "branch": f"feat/{work.slug}",
        "parentBranch": "main",
    }
    front = [
        f'id: {dice.id()}\nslug: {work.slug}\ntitle: "{work.title}"\nstatus: {work.status}',
        f"priority: {dice.choice(('low', 'medium', 'medium', 'high', 'critical'))}",
        f'created: "{work.created}"\nupdated: "{work.updated}"',
        f"assignee: {dice.choice(('claude', 'codex', 'cursor')) if work.has_begun else 'null'}",
        "externalIds: []",
        "dependsOn:" + ("".join(f"\n  - {slug}" for slug in work.depends_on) or " []"),
        f"blockedReason: {dice.prose(6) if work.status == 'blocked' else 'null'}",
        "workspace:",
        *(f"  {key}: {value if work.has_begun else 'null'}" for key, value in workspace.items()),
        "tags: []",
    ]
    box = "[x]" if work.is_done else "[ ]"
    is_asking = work.has_begun and not work.is_done and dice.random() < 0.2
    question = f"### Q: {dice.prose(9)[:-1]}?\n**Asked:** {work.updated}\n**A:** pending"
    note = f"### {work.updated}\n{dice.prose(40)}"
    sections = {
        "Objective": dice.prose(45),
        "Acceptance Criteria": "\n".join(
            f"- {box} {dice.prose(8)}" for _ in range(dice.randint(2, 5))
        ),
        "Context": dice.prose(25),
        "Questions & Answers": question if is_asking else "No questions yet.",
        "Progress": note if work.has_begun else "No progress yet.",
        "Links": LINKS,
    }
    blocks = (f"## {heading}\n\n{text}" for heading, text in sections.items())
    write(folder / "assignment.md", "\n".join(front), work.title, *blocks)


def write_records(dice: Dice, folder: Path, work: Work) -> None:
    front = f'assignment: {work.slug}\nupdated: "{work.updated}"'
    status = "completed" if work.is_done else "in_progress" if work.has_begun else "draft"
    plan = f"## Approach\n\n{dice.prose(80)}\n\n## Tasks\n\n- [ ] {dice.prose(8)}"
    plan_front = f'{front}\nstatus: {status}\ncreated: "{work.created}"'
    write(folder / "plan.md", plan_front, f"Plan: {work.title}", plan)

    notes = dice.prose(40) if work.has_begun else "No working notes yet."
    write(folder / "scratchpad.md", front, "Scratchpad", notes)

    handoff = (
        f"## Handoff 1: {work.updated}\n\n**From:** claude\n**To:** human\n"
        f"**Reason:** {dice.prose(6)}\n\n### Summary\n{dice.prose(60)}"
    )
    log = handoff if work.is_done else "No handoffs recorded yet."
    write(folder / "handoff.md", f"{front}\nhandoffCount: {work.is_done:d}", "Handoff Log", log)

    has_decided = work.has_begun and dice.random() < 0.3
    decision = (
        f"## Decision 1: {dice.prose(4)[:-1]}\n\n**Date:** {work.updated}\n**Status:** accepted"
    ) + "".join(f"\n**{key}:** {dice.prose(15)}" for key in ("Context", "Decision", "Consequences"))
    log = decision if has_decided else "No decisions recorded yet."
    front += f"\ndecisionCount: {has_decided:d}"
    write(folder / "decision-record.md", front, "Decision Record", log)
