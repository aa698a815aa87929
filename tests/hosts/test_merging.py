"""From a plan to a merged main branch, with no git command from the user."""

import subprocess
from pathlib import Path

from rig import Claude, Codex, Edit, Host, Shell, World, Write
from rig.checks import eventually

PLAN = """# Shop

## Tax
- [ ] Works

## Discount
- [ ] Works

## Cart
- [ ] Works

## Search
- [ ] Works

## Invoice
Depends on: Tax, Discount, Cart
- [ ] Works
"""
HAND_IN = Shell("git add -A && git commit -qm work && syntaur criteria tick 1 && syntaur review")


def grab(world: World, slug: str) -> Path:
    return Path(world.report("grab", slug, "--worktree")["workspaceRoot"])


def add_a_file(host: Host, slug: str) -> str:
    """Returns the session's id."""
    with host.session(cwd=grab(host.world, slug)) as session:
        session.play(Write(f"{slug}.txt"), HAND_IN)
    return session.id


def test_five_assignments_with_a_send_back_a_conflict_and_an_undo(
    claude: Claude, codex: Codex, world: World
):
    world.syntaur("setup", "--yes", "--allow-store")
    codex.accept_plugin()
    codex.lift_sandbox()
    (world.repo / ".git/info/exclude").write_text(".env\n")
    (world.repo / ".env").write_text("KEY=1\n")
    (world.repo / ".worktreeinclude").write_text(".env\n")
    world.trust({"before-complete": [{"run": ["test", "-f", ".env"]}]})
    (world.home / "plan.md").write_text(PLAN)
    world.syntaur("create-mission", "--from", world.home / "plan.md")

    tax, discount = grab(world, "tax"), grab(world, "discount")
    with claude.session(cwd=tax) as first, codex.session(cwd=discount) as second:
        first.play(Edit(tax / "src/lib.txt", "first line", "tax"), HAND_IN)
        second.play(Shell("echo discount >src/lib.txt"), HAND_IN)
        assert "and so has shop/tax. The two would conflict" in second.window()
        assert "+tax" in world.syntaur("diff", "tax")
        world.syntaur("merge", "tax")
        merge = ["syntaur", "merge", "discount", "--send-back"]
        assert subprocess.run(merge, cwd=world.repo, env=world.env, check=False).returncode == 1
        second.play(Shell("git merge main"), Shell("echo tax, discount >src/lib.txt"), HAND_IN)
        assert "it conflicts with main in src/lib.txt" in second.window()

    earlier = add_a_file(claude, "cart")
    world.syntaur("comment", "cart", "cart.txt:1", "Say what it holds")
    world.syntaur("start", "cart", "--reason", "Too terse")
    cart = world.repo / ".syntaur/worktrees/cart"
    with claude.session(cwd=cart, resume=earlier) as session:
        session.play(Write(cart / "cart.txt", "apples\n"), HAND_IN)
    assert "## Changes requested\nToo terse" in session.context()
    assert "Say what it holds" in session.context()

    search = grab(world, "search")
    with codex.session(cwd=search) as session:
        session.play(Write("search.txt", "hours of work\n"))
        eventually(lambda: "search.txt" in world.syntaur("undo", "search", "--list"))
        good = max(entry["number"] for entry in world.report("undo", "search", "--list"))
        session.play(Shell("python3 -c \"open('search.txt', 'w')\""))
    assert (search / "search.txt").read_text() == ""
    world.syntaur("undo", "search", "--to", str(good), "--yes")
    with codex.session(cwd=search, resume=session.id) as session:
        session.play(HAND_IN)

    assert "Now ready: invoice" in world.syntaur("merge", "--all")
    add_a_file(codex, "invoice")
    world.syntaur("merge", "invoice")

    merged = {file.name: file.read_text() for file in world.repo.rglob("*.txt")}
    assert merged == {
        "lib.txt": "tax, discount\n",
        "cart.txt": "apples\n",
        "search.txt": "hours of work\n",
        "invoice.txt": "written by the agent\n",
    }
    assert world.report("attention") == []
