"""Git, tmux and terminals work inside the fence."""

import uuid
from collections.abc import Iterator

import pytest
from fenced import Agent


def test_gits_everyday_commands(agent: Agent):
    agent.as_user(
        "git clone . ../origin && git remote add origin "
        '"$HOME/origin" && git -C ../origin commit --allow-empty -m Upstream'
    )
    printed = agent.does(
        "echo second >> notes.txt && git commit -am Second",
        "echo third >> notes.txt && git stash",
        "git fetch origin",
        "git rebase origin/main",
        "git stash pop",
        "git commit -a --amend --no-edit",
        "git tag -a v1 -m First",
        "git gc",
        "git log --format=%s",
    )
    assert printed.endswith("Second\nUpstream\nStart\n")


def test_a_commit_is_signed_with_ssh(agent: Agent):
    agent.as_user(
        "mkdir -m 700 ~/.ssh && ssh-keygen -q -t ed25519 -N '' -f ~/.ssh/key && "
        'echo "ada@example.com $(cat ~/.ssh/key.pub)" > ~/.ssh/signers && '
        "git config gpg.format ssh && git config user.signingKey ~/.ssh/key && "
        "git config gpg.ssh.allowedSignersFile ~/.ssh/signers"
    )
    printed = agent.does("git commit -S --allow-empty -m Signed", "git verify-commit HEAD")
    assert 'Good "git" signature' in printed


@pytest.fixture
def with_gpg_key(agent: Agent) -> Iterator[None]:
    agent.as_user(
        "gpg --batch --passphrase '' --quick-generate-key 'Ada <ada@example.com>' ed25519"
    )
    yield
    agent.as_user("gpgconf --kill all")


@pytest.mark.usefixtures("with_gpg_key")
@pytest.mark.parametrize("gpg_agent", ["--launch", "--kill"], ids=["running", "stopped"])
def test_only_what_signs_with_gpg_runs_outside(agent: Agent, gpg_agent: str):
    agent.as_user(f"gpgconf {gpg_agent} gpg-agent")
    agent.does("git commit -s --allow-empty -m Unsigned")
    agent.does("git commit -S --allow-empty -m Signed", "git tag -s v1 -m One", is_fenced=False)
    agent.as_user("git config --global commit.gpgSign true")
    agent.does("git status")
    commands = ["git commit --allow-empty -m Again", "git rebase -f main", "git verify-commit HEAD"]
    assert "Good signature" in agent.does(*commands, is_fenced=False)


@pytest.mark.usefixtures("with_gpg_key")
def test_a_script_signs_with_gpg_once_its_folder_is_opened(agent: Agent):
    agent.as_user(
        "gpgconf --kill all && mkdir -p ~/.config/syntaur && "
        "echo 'fence: {writable: [~/.gnupg]}' > ~/.config/syntaur/hooks.yaml"
    )
    agent.write({"Makefile": "release:\n\tgit commit -S --allow-empty -m Signed\n"})
    assert "Good signature" in agent.does("make", "git verify-commit HEAD")


def test_tmux(agent: Agent):
    tmux = f"tmux -S /tmp/fence-{uuid.uuid4()}"
    try:
        printed = agent.does(
            f"{tmux} new-session -d 'bash --norc'",
            f"{tmux} send-keys 'tty > terminal; echo $((6 * 7)); tmux wait-for -S typed' Enter",
            f"{tmux} wait-for typed",
            f"{tmux} capture-pane -p",
        )
    finally:
        agent.as_user(f"{tmux} kill-server; rm -f {tmux.split()[-1]}")
    assert "42" in printed
    assert (agent.workspace / "terminal").read_text().startswith("/dev/pts/")


def test_a_program_that_needs_a_terminal(agent: Agent):
    program = "import curses\ncurses.wrapper(lambda screen: screen.addstr('drawn'))\n"
    agent.write({"draw.py": program + "open('/dev/tty', 'w').write('on the terminal')\n"})
    assert "on the terminal" in agent.does("script --return -qc 'python3 draw.py' /dev/null")
