"""`audit-context` calls a file always loaded exactly when the real host sends it to the model."""

import json
import re
from pathlib import Path

import pytest

from rig import SLUG, Claude, Codex, Host, Tool, World
from rig.opencode import OpenCode

MARK = "MARK\n"
SKILL = "---\nname: MARK\ndescription: MARK does a thing\n{}---\nIts steps.\n"


class Layout:
    """Files that each carry their own mark, by names relative to the repository or to `~/`."""

    def __init__(self, world: World, files: dict[str, str], cwd: str = "") -> None:
        self.world = world
        self.cwd = world.repo / cwd
        self.names = list(files)
        for index, (name, text) in enumerate(files.items()):
            self.path(name).parent.mkdir(parents=True, exist_ok=True)
            self.path(name).write_bytes(text.replace("MARK", f"mark-{index}-x").encode())

    def path(self, name: str) -> Path:
        return self.world.home / name[2:] if name.startswith("~/") else self.world.repo / name

    def sent(self, context: str) -> set[str]:
        return {self.names[int(index)] for index in re.findall(r"mark-(\d+)-x", context)}

    def audit(self, host: str):
        return self.world.report("audit-context", self.cwd, "--host", host)

    def named(self, rows) -> set[str]:
        paths = {(self.cwd / row["path"]).resolve() for row in rows}
        return {name for name in self.names if self.path(name) in paths}

    def assert_agrees(self, host: str, context: str) -> None:
        always = [row for row in self.audit(host)["files"] if row["loaded"] == "always"]
        assert self.named(always) == self.sent(context)
        assert set() < self.sent(context) < set(self.names), "the layout must test both ways"


def first_context(host: Host, cwd: Path | None = None) -> str:
    with host.session(cwd=cwd) as session:
        session.play()
        return session.context()


def marked(names: str) -> dict[str, str]:
    return dict.fromkeys(names.split(), MARK)


def rule(frontmatter: str, text: str = MARK) -> str:
    return f"---\n{frontmatter}\n---\n{text}"


AGENTS_FILES = marked("""
    AGENTS.md .claude/AGENTS.md src/AGENTS.md src/deep/AGENTS.md ~/code/AGENTS.md ~/.codex/AGENTS.md
    ~/.claude/CLAUDE.md ~/.claude/rules/mine.md .claude/rules/a.md .cursorrules imported.md
""") | {"AGENTS.md": "MARK @imported.md\n"}

HIERARCHY = AGENTS_FILES | marked("""
    CLAUDE.md CLAUDE.local.md .claude/CLAUDE.md src/CLAUDE.md src/deep/CLAUDE.md ~/CLAUDE.md
    ~/code/CLAUDE.local.md ~/code/.claude/CLAUDE.md ~/code/.claude/rules/above.md
    ~/.config/opencode/AGENTS.md src/AGENTS.override.md ~/.codex/AGENTS.override.md
""")

SKILLS = {
    f"{folder}/SKILL.md": SKILL.format("")
    for folder in """
        .claude/skills/a .claude/skills/group/b src/.claude/skills/c ~/.claude/skills/d
        ~/code/.claude/skills/e .agents/skills/f .agents/skills/group/g ~/.agents/skills/h
        ~/code/.agents/skills/i .codex/skills/j ~/.codex/skills/k .opencode/skills/l
        .opencode/skill/m ~/.config/opencode/skills/n src/deep/.claude/skills/o
    """.split()  # noqa: SIM905 (a list would take a line for each)
} | {
    ".claude/skills/manual/SKILL.md": SKILL.format("disable-model-invocation: true\n"),
    ".claude/skills/scoped/SKILL.md": SKILL.format("paths: src/**\n"),
    ".claude/commands/group/command.md": MARK,
    ".claude/agents/agent.md": SKILL.format(""),
    ".claude/agents/README.md": MARK,
}

IMPORTS = r"""MARK @hop1.md, (@paren.md) **@bold.md** @part.md#x me@mail.md `@span.md` @end.md.
@bare @data.json @image.png @two\ words.md @~/outside.md

```
@fenced.md
```

    @indented.md

<!-- @comment.md -->

- @item.md
"""

LAYOUTS = {
    "hierarchy": HIERARCHY,
    "only AGENTS.md": AGENTS_FILES,
    "only CLAUDE.md": marked("CLAUDE.md src/CLAUDE.md ~/.claude/CLAUDE.md ~/.codex/AGENTS.md"),
    "skills": SKILLS,
}


@pytest.mark.parametrize("cwd", ["", "src"])
@pytest.mark.parametrize("name", LAYOUTS)
def test_the_same_files_load(bare_host: Host, world: World, name: str, cwd: str):
    layout = Layout(world, LAYOUTS[name], cwd)
    layout.assert_agrees(bare_host.name, first_context(bare_host, layout.cwd))


@pytest.mark.parametrize("place", [".worktrees/m/a", ".claude/worktrees/a"])
@pytest.mark.parametrize("name", ["hierarchy", "only AGENTS.md", "skills"])
def test_the_same_files_load_in_a_worktree(bare_host: Host, world: World, name: str, place: str):
    world.run("git", "worktree", "add", "--detach", place)
    above = {".worktrees/CLAUDE.local.md": MARK} if name == "hierarchy" else {}
    own = {f"{place}/{file}": text for file, text in LAYOUTS[name].items() if file[0] != "~"}
    layout = Layout(world, LAYOUTS[name] | above | own, place)
    layout.assert_agrees(bare_host.name, first_context(bare_host, layout.cwd))


@pytest.mark.parametrize("name", ["CLAUDE.md", "CLAUDE.local.md"])
def test_claude_falls_back_alike_in_a_worktree(claude: Claude, world: World, name: str):
    world.run("git", "worktree", "add", "--detach", "tree")
    layout = Layout(world, marked(f"{name} tree/AGENTS.md ~/.claude/CLAUDE.md"), "tree")
    layout.assert_agrees("claude", first_context(claude, layout.cwd))


@pytest.mark.parametrize("name", LAYOUTS)
def test_the_same_files_load_in_opencode(world: World, name: str):
    listed = marked("docs/a.md docs/deep/b.md notes.md")
    config = {"opencode.json": json.dumps({"instructions": ["docs/*.md", "notes.md"]})}
    layout = Layout(world, LAYOUTS[name] | listed | config, "src")
    layout.assert_agrees("opencode", OpenCode(world).run(cwd=layout.cwd).context)


@pytest.mark.parametrize("approved", [False, True])
def test_claude_follows_the_same_imports(claude: Claude, world: World, approved: bool):
    files = marked("""
        paren.md bold.md part.md mail.md span.md end.md bare data.json image.png ~/outside.md
        fenced.md indented.md comment.md item.md ~/mine.md
    """)
    files |= {"CLAUDE.md": IMPORTS, "two words.md": MARK, "~/.claude/CLAUDE.md": "MARK @~/mine.md"}
    files |= {f"hop{n}.md": f"MARK @hop{n + 1}.md" for n in range(1, 6)}
    state = {"projects": {str(world.repo): {"hasClaudeMdExternalIncludesApproved": approved}}}
    layout = Layout(world, files | {"~/.claude.json": json.dumps(state)})

    context = first_context(claude)

    layout.assert_agrees("claude", context)
    assert ("~/outside.md" in layout.sent(context)) == approved
    [finding] = layout.audit("claude")["findings"]
    assert (finding["kind"], finding["path"]) == ("orphaned", "hop4.md")


def test_claude_loads_the_same_rules_and_memory(claude: Claude, world: World):
    rules = marked("plain.md deep/nested.md other.txt excluded.md") | {
        "scoped.md": rule("paths:\n  - src/**", "MARK @../../imported.md\n"),
        "unquoted.md": rule("paths: **/*.txt"),
        "broken.md": rule("paths:\n  - **/*.txt"),
        "everything.md": rule('paths: "**"'),
        "empty.md": rule("paths: []"),
        "cursors.md": rule("globs: src/**"),
        "windows.md": "\ufeff---\r\npaths: src/**\r\n---\r\nMARK\r\n",
    }
    files = {f".claude/rules/{name}": text for name, text in rules.items()} | marked("imported.md")
    files[".claude/settings.json"] = json.dumps({"claudeMdExcludes": ["**/excluded.md"]})
    slug = re.sub("[^A-Za-z0-9]", "-", str(world.repo))
    layout = Layout(world, files | marked(f"~/.claude/projects/{slug}/memory/MEMORY.md"))
    layout.assert_agrees("claude", first_context(claude))


def test_what_is_conditional_and_not_orphaned_loads_on_a_read(claude: Claude, world: World):
    patterns = '"*.txt" src/ /src/** ./src/** deep/** SRC/** src/* web/** "**/*.{md,txt}" "*.py"'
    files = {f".claude/rules/{n}.md": rule(f"paths: {p}") for n, p in enumerate(patterns.split())}
    files |= marked("src/deep/CLAUDE.md src/CLAUDE.local.md src/.claude/rules/a.md")
    layout = Layout(world, files | {"src/deep/file.txt": "text\n"})
    report = layout.audit("claude")

    with claude.session() as session:
        session.play()
        assert not layout.sent(session.context())
        [read] = session.play(Tool("Read", {"file_path": str(layout.path("src/deep/file.txt"))}))
        sent = layout.sent(session.context() + read.output)

    assert {row["loaded"] for row in report["files"]} == {"conditional"}
    assert sent == layout.named(report["files"]) - layout.named(report["findings"])


def test_claude_lists_the_skills_of_a_marketplace_plugin(claude: Claude, world: World):
    plugins = [{"name": name, "source": f"./{name}"} for name in ("on", "off")]
    market = {"name": "shop", "owner": {"name": "Shop"}, "plugins": plugins}
    files = {"~/shop/.claude-plugin/marketplace.json": json.dumps(market)}
    for name in ("on", "off"):
        files[f"~/shop/{name}/.claude-plugin/plugin.json"] = json.dumps({"name": name})
        files[f"~/shop/{name}/skills/a/SKILL.md"] = SKILL.format("")
    layout = Layout(world, files)
    world.run("claude", "plugin", "marketplace", "add", world.home / "shop")
    for command in ("install on@shop", "install off@shop", "disable off@shop"):
        world.run("claude", "plugin", *command.split())

    [listed] = layout.audit("claude")["files"]

    assert layout.sent(first_context(claude)) == {"~/shop/on/skills/a/SKILL.md"}
    assert layout.sent(Path(listed["path"]).read_text()) == {"~/shop/on/skills/a/SKILL.md"}


@pytest.mark.parametrize("limit", ["", "project_doc_max_bytes = 1005\n"])
def test_codex_stops_at_the_line_that_the_audit_names(codex: Codex, world: World, limit: str):
    codex.write_settings(limit + 'project_doc_fallback_filenames = ["TEAM.md"]\n')
    lines = "".join(f"L{n:08}\n" for n in range(2, 4000))
    files = {"TEAM.md": MARK, "src/AGENTS.md": MARK + lines, "src/deep/AGENTS.md": MARK}
    files |= {"~/.codex/AGENTS.override.md": "", "~/.codex/AGENTS.md": MARK}
    layout = Layout(world, files, "src/deep")

    context = first_context(codex, layout.cwd)

    layout.assert_agrees("codex", context)
    cuts = [row for row in layout.audit("codex")["findings"] if "stops reading" in row["message"]]
    last_whole_line = int(re.findall(r"L(\d{8})", context)[-1])
    expected = [("../AGENTS.md", last_whole_line + 1), ("AGENTS.md", 1)]
    assert [(row["path"], row["line"]) for row in cuts] == expected


def test_our_own_skills_are_counted(host: Host, world: World):
    rows = world.report("audit-context", "--host", host.name)["files"]
    counted = {Path(row["path"]).parent.name for row in rows if row["path"].endswith("/SKILL.md")}
    with host.session() as session:
        session.play()
        listed = set(re.findall(r"^- syntaur:([\w-]+)", session.context(), re.MULTILINE))
    assert "grab-assignment" in counted
    assert counted <= listed
    assert len(rows) == len(listed)


def test_the_brief_is_counted_as_it_is_sent(host: Host, world: World):
    world.syntaur("grab", SLUG)
    rows = world.report("audit-context", "--host", host.name)["files"]
    [counted] = [row for row in rows if row["role"] == "brief"]
    brief = world.syntaur("brief").strip()
    (world.other_repo / "AGENTS.md").write_text(brief)

    assert brief in first_context(host)
    as_a_file = world.report("audit-context", world.other_repo, "--host", "cursor")
    assert (counted["loaded"], counted["tokens"]) == ("always", as_a_file["baseTokens"])
