//! Replays the `console` blocks of the page on merging, with two agents at work between them.

use std::collections::VecDeque;
use std::fs;

use super::{IDENTITY, block_with};
use crate::docs::blocks;
use crate::docs::pages::Page;
use crate::support::World;

const PAGE: &str = "docs/merging.md";
const PLAN: &str =
    "# Checkout\n## Cart totals\n## Free shipping\n## Receipt email\nDepends on: Cart totals\n";
const CART: &str = "shop/.syntaur/worktrees/cart-totals";
const SHIPPING: &str = "shop/.syntaur/worktrees/free-shipping";

/// The page's commands that have not been run yet, each with what it is shown to print.
struct Transcript<'a> {
    world: &'a World,
    steps: VecDeque<(String, String)>,
}

impl<'a> Transcript<'a> {
    fn read(world: &'a World) -> Self {
        let mut steps = VecDeque::<(String, String)>::new();
        for block in blocks(&Page::read(PAGE.as_ref()), "console") {
            for line in block.text.split_inclusive('\n') {
                match line.strip_prefix("$ ") {
                    Some(command) => steps.push_back((command.trim().to_owned(), String::new())),
                    None => steps.back_mut().unwrap().1.push_str(line),
                }
            }
        }
        Self { world, steps }
    }

    /// Runs the next commands. Where a sample ends in `...`, more may be printed.
    fn replay(&mut self, count: usize) {
        for (command, shown) in self.steps.drain(..count) {
            let run = self.world.shell(&format!("{command} 2>&1"));
            let printed = run.dir("shop").env("USER", "you").finish().stdout;
            let (mut actual, mut expected) = (masked(&printed), masked(&shown));
            if expected.pop_if(|line| line == "...").is_some() {
                actual.truncate(expected.len());
            }
            assert_eq!(actual, expected, "{command}\n{printed}");
        }
    }
}

/// Hides the names of commits and the durations, which differ from run to run.
pub(super) fn masked(text: &str) -> Vec<String> {
    let mask = |word: &str| {
        let bare = word.trim_end_matches(['.', ',']);
        let is_commit = bare.len() == 8 && bare.bytes().all(|byte| byte.is_ascii_hexdigit());
        if is_commit { "COMMIT".to_owned() } else { word.to_owned() }
    };
    let line = |line: &str| {
        let kept = if line.ends_with(" s") { line.rsplit_once(", in ").unwrap().0 } else { line };
        kept.split(' ').map(mask).collect::<Vec<_>>().join(" ")
    };
    text.lines().map(line).collect()
}

fn shop() -> World {
    let world = World::empty();
    world.write(".gitconfig", IDENTITY);
    // The tests' PATH starts with this folder.
    world.write_script(world.root.join("bin/make").to_str().unwrap(), "true");
    for (name, text) in [
        ("prices.toml", "tax = 0\nshipping = 5\n"),
        (".gitignore", ".env\n"),
        (".worktreeinclude", ".env\n"),
        (".env", "MODE=test\n"),
        (".syntaur/hooks.yaml", &block_with(PAGE, "[make, deps]")),
    ] {
        world.write(&format!("shop/{name}"), text);
    }
    world.git("shop", "init -q -b main");
    world.commit("shop");
    world.cli("trust --yes").dir("shop").ok();
    world.cli("create-mission --from -").dir("shop").stdin(PLAN).ok();
    world
}

#[test]
fn each_command_prints_what_the_page_shows() {
    let world = shop();
    let mut page = Transcript::read(&world);
    let commit = |worktree: &str, old: &str, new: &str| {
        world.replace(&format!("{worktree}/prices.toml"), old, new);
        world.git(worktree, "commit -qam 'Add tax'");
    };

    page.replay(1);
    world.cli("grab free-shipping --worktree").dir("shop").ok();
    let (first, second) = (world.claude("a").at(CART), world.claude("b").at(SHIPPING));
    for agent in [&first, &second] {
        agent.start("startup");
    }
    world.await_snapshots();
    first.ran("./work", || commit(CART, "tax = 0", "tax = 0.2"));
    world.await_snapshots();
    let mut heard = second.ran("./work", || commit(SHIPPING, "= 5", "= 0")).text;
    world.await_snapshots();
    heard += &second.bash("ls").text;
    assert_eq!(heard, block_with(PAGE, "overlap/same-file").trim_end());
    for agent in [&first, &second] {
        agent.cli("review").ok();
    }

    // The user reads the first agent's work, and sends it back.
    page.replay(4);
    first.ran("./work", || commit(CART, "0.2", "20"));
    first.cli("review").ok();
    first.end("other");
    world.await_snapshots();

    // It is merged, and the second agent's conflicts with it.
    page.replay(3);
    let prices = format!("{SHIPPING}/prices.toml");
    second.ran("./work", || fs::remove_file(world.path(&prices)).unwrap());
    world.await_snapshots();
    second.end("other");

    page.replay(2);
    assert_eq!(world.read(&prices), "tax = 0\nshipping = 0\n");
    assert_eq!(page.steps, []);
}
