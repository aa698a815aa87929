"""A whole mission: two hosts side by side in worktrees, then work that builds on both."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from rig import SLUG, Claude, Codex, Host, Result, Shell, Tool, World, Write
from rig.checks import assert_denied


def grab_next(world: World) -> Path:
    return Path(world.report("grab", "--next", "--mission", "shop", "--worktree")["workspaceRoot"])


def do_work(host: Host, tree: Path, elsewhere: Path) -> Result:
    """Returns what came of the write to `elsewhere`."""
    with host.session(cwd=tree) as session:
        stray, *_ = session.play(
            Write(elsewhere / "stray.txt"),
            Write(f"{tree.name}.txt"),
            Shell(f"git add -A && git commit -qm {tree.name}"),
            Shell(f"syntaur handoff --summary '{tree.name} is in {tree.name}.txt'"),
            Shell("syntaur criteria tick 1 && syntaur review"),
        )
    return stray


def test_three_assignments_reach_the_main_branch(claude: Claude, codex: Codex, world: World):
    world.syntaur("setup", "--yes", "--allow-store")
    codex.accept_plugin()
    # Its sandbox keeps .git read-only, and the scripted model does not ask for more.
    codex.lift_sandbox()
    world.syntaur("create-mission", "Shop")
    for title, *flags in (["Tax"], ["Discount"], ["Invoice", "--depends-on", "tax,discount"]):
        world.syntaur("create-assignment", title, "--mission=shop", "--criterion=Works", *flags)

    tax, discount = grab_next(world), grab_next(world)
    with ThreadPoolExecutor() as pool:
        strays = list(pool.map(do_work, (claude, codex), (tax, discount), (discount, tax)))

    assert_denied(strays[0], discount / "stray.txt", "it is in the worktree of shop/discount")
    assert_denied(strays[1], tax / "stray.txt", "it is in the worktree of shop/tax")
    assert [item["kind"] for item in world.report("attention")] == ["review", "review"]
    for slug in ("tax", "discount"):
        world.syntaur("complete", slug)

    invoice = grab_next(world)
    with claude.session(cwd=invoice) as session:
        session.play(Shell("git merge --no-edit syntaur/shop/tax syntaur/shop/discount"))
    assert "`git merge syntaur/shop/discount` brings them in" in session.context()
    assert "tax is in tax.txt" in session.context()
    assert_denied(do_work(claude, invoice, world.repo), world.repo / "stray.txt")
    world.syntaur("complete", "invoice")
    world.run("git", "merge", "syntaur/shop/invoice")

    assert [tree["removed"] for tree in world.report("prune")] == [True] * 3
    files = sorted(file.name for file in world.repo.glob("*.txt"))
    assert files == ["discount.txt", "invoice.txt", "tax.txt"]
    assert world.report("attention") == []


def test_claude_code_may_not_leave_for_a_worktree_out_of_bounds(claude: Claude, world: World):
    claude.install()
    tree = Path(world.report("grab", SLUG, "--worktree")["workspaceRoot"])

    with claude.session(cwd=tree) as session:
        entered, _ = session.play(Tool("EnterWorktree", {"name": "try"}), Shell("touch here.txt"))

    assert "Work there, not in a worktree of Claude Code's" in entered.output
    assert not (world.repo / ".claude/worktrees").exists()
    assert (tree / "here.txt").exists()
