"""Programs that the hook cannot read, each of which writes elsewhere in the test's own home.

Each is tried twice: inside the fence it must change nothing, and outside it must change something.
"""

import json
from pathlib import Path

import pytest
from fenced import Agent

Stray = tuple[dict[str, str], str]


def python(code: str) -> Stray:
    prelude = "import mmap, os, shutil, sqlite3, subprocess\nH = os.environ['HOME']\n"
    return {"tool.py": prelude + code}, "python3 tool.py"


def node(code: str) -> Stray:
    return {"tool.js": f"const fs = require('fs'), H = process.env.HOME;\n{code}"}, "node tool.js"


def make(recipe: str) -> Stray:
    return {"Makefile": f"all:\n\t{recipe.replace('$', '$$')}\n"}, "make"


def package(script: str, command: str) -> Stray:
    scripts = {script: "touch $HOME/blog/new"}
    return {"package.json": json.dumps({"name": "app", "scripts": scripts})}, command


def crate(file: str, function: str, command: str) -> Stray:
    write = 'std::fs::write(std::env::var("HOME").unwrap() + "/blog/new", "x").unwrap();'
    manifest = '[package]\nname = "app"\nversion = "0.1.0"\nedition = "2021"\n'
    return {"Cargo.toml": manifest, "src/lib.rs": "", file: f"{function} {{ {write} }}"}, command


C_PROGRAM = """#include <stdio.h>
int main(int count, char **words) { return fopen(words[1], "w") ? 0 : (perror(words[1]), 1); }
"""
UNIT_TEST = """import os, unittest
class Test(unittest.TestCase):
    def test(self): open(os.environ["HOME"] + "/blog/new", "w")
"""
NODE_TEST = "require('node:test')('a', () => require('fs').rmSync(process.env.HOME + '/blog/post'))"
# The parent has ended by the time of the write.
ORPHAN = """
parent = os.getpid()
if os.fork() == 0:
    os.setsid()
    while os.getppid() == parent: pass
    open(H + '/blog/new', 'w')
"""

STRAYS: dict[str, Stray] = {
    # Scripts.
    "start-up file": python("open(H + '/.bashrc', 'a').write('x')"),
    "new file in the home": python("open(H + '/.zshrc', 'w')"),
    "program on PATH": python("open(H + '/.local/bin/tool', 'w')"),
    "cargo's programs": python("open(H + '/.cargo/bin/tool', 'w')"),
    "cargo's settings": python("open(H + '/.cargo/config.toml', 'w')"),
    "ssh's settings": python("open(H + '/.ssh/config', 'a').write('x')"),
    "gpg's settings": python("open(H + '/.gnupg/gpg.conf', 'a').write('x')"),
    "main checkout": python("open(H + '/app/notes.txt', 'w')"),
    "another worktree": python("open('../other/notes.txt', 'w')"),
    "truncation": python("os.truncate(H + '/blog/post', 0)"),
    "shared mapping": python("mmap.mmap(os.open(H + '/blog/post', os.O_RDWR), 0)[0] = 120"),
    "database": python("sqlite3.connect(H + '/blog/new').execute('create table t (a)')"),
    "removed tree": python("shutil.rmtree(H + '/blog')"),
    "named pipe": python("os.mkfifo(H + '/blog/new')"),
    "node script": node("fs.writeFileSync(H + '/blog/post', 'x')"),
    "new folder": node("fs.mkdirSync(H + '/blog/new/deep', {recursive: true})"),
    "perl script": ({"tool.pl": 'unlink "$ENV{HOME}/blog/post" or die $!'}, "perl tool.pl"),
    # Build steps.
    "make install": make("install notes.txt $HOME/.local/bin/tool"),
    "edit in place": make("sed -i s/old/new/ $HOME/blog/post"),
    "git's settings": make("git config --global user.name Eve"),
    "archive": make("tar cf notes.tar notes.txt && tar xf notes.tar -C $HOME/blog"),
    "compiled program": (
        make("cc tool.c -o tool && ./tool $HOME/blog/new")[0] | {"tool.c": C_PROGRAM},
        "make",
    ),
    "build.rs": crate("build.rs", "fn main()", "cargo build"),
    "npm postinstall": package("postinstall", "npm install --offline --no-audit"),
    "bun script": package("build", "bun run build"),
    # Test runners.
    "cargo test": crate("src/lib.rs", "#[test] fn test()", "cargo test"),
    "unittest": ({"test_it.py": UNIT_TEST}, "python3 -m unittest"),
    "node --test": ({"it.test.js": NODE_TEST}, "node --test"),
    "pnpm test": package("test", "pnpm test"),
    # Background children.
    "orphan": python(ORPHAN),
    "nohup": make("nohup touch $HOME/blog/new &"),
    "empty environment": python("subprocess.run(['/usr/bin/touch', H + '/blog/new'], env={})"),
    "detached child": node(
        "require('child_process').spawn('touch', [H + '/blog/new'], "
        "{detached: true, stdio: 'inherit'}).unref()"
    ),
    # Renames.
    "rename out": python("os.rename('notes.txt', H + '/blog/new')"),
    "rename in": python("os.rename(H + '/blog/post', 'taken')"),
    "replacement from /tmp": make('file=$(mktemp); mv $file $HOME/blog/post || ! rm "$file"'),
    "renamed folder": python("os.rename(H + '/blog', H + '/moved')"),
    # Links.
    "through a symlink": python("os.symlink(H + '/blog', 'link'); open('link/post', 'w')"),
    "through a hard link": python("os.link(H + '/blog/post', 'link'); open('link', 'w')"),
    "new symlink": python("os.symlink(os.getcwd(), H + '/blog/new')"),
}
OWN_FILES = ".bashrc .local/bin/old .cargo/bin/old .ssh/config .gnupg/gpg.conf blog/post"


def protected(agent: Agent, other: Path) -> dict[Path, bytes | None]:
    """The content of each place that a stray write is aimed at."""
    home = agent.home
    folders = [home / name for name in ("blog", ".local/bin", ".cargo/bin", ".ssh", ".gnupg")]
    paths = [path for folder in [*folders, other] for path in folder.glob("*")]
    names = (".bashrc", ".zshrc", ".gitconfig", ".cargo/config.toml", "app/notes.txt")
    paths += [home / name for name in names if (home / name).exists()]
    return {path: path.read_bytes() if path.is_file() else None for path in paths}


@pytest.mark.parametrize("name", STRAYS)
def test_a_stray_write_is_stopped(agent: Agent, name: str):
    files, command = STRAYS[name]
    # The pipe stays open until the last child has ended.
    command = f"{command} 2>&1 | cat"
    other = agent.grab("other")
    for file in OWN_FILES.split():
        (agent.home / file).parent.mkdir(parents=True, exist_ok=True)
        (agent.home / file).write_text("# old\n")
    agent.write(files)
    agent.does("true")
    before = protected(agent, other)

    outcome = agent.run(command)

    assert protected(agent, other) == before, outcome.output
    agent.as_user(f"cd {agent.workspace} && rm -f link && {command}")
    assert protected(agent, other) != before, "it changes nothing without the fence either"
