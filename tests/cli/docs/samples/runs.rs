//! Follows the README's four commands and the page on runs, with that page's script as the agent.

use syntaur_core::sys::platform;

use super::merging::masked;
use super::{IDENTITY, block_with};
use crate::docs::pages::Page;
use crate::docs::script_of;
use crate::support::World;

const PAGE: &str = "docs/runs.md";

/// Runs `script` beside the README's plan, unless this system has no fence for the agent.
fn printed_by(script: &str) -> Option<String> {
    platform::can_confine().ok()?;
    let world = World::empty();
    world.write(".gitconfig", IDENTITY);
    world.write_script("agent.sh", &block_with(PAGE, "#!/bin/sh"));
    world.write("shop/plan.md", block_with("README.md", "# Checkout"));
    world.git("shop", "init -q -b main");
    world.commit("shop");
    let printed = world.shell(&format!("set -e; exec 2>&1\n{script}")).dir("shop").ok();
    assert!(world.exists("shop/receipt-email.txt"), "{printed}");
    Some(printed)
}

#[test]
fn the_readmes_four_commands_end_in_the_users_branch() {
    let commands = block_with("README.md", "--from plan.md");
    printed_by(&commands.replace("-- claude", "--yes -- ../agent.sh"));
}

#[test]
fn each_command_prints_what_the_page_shows() {
    let (script, shown) = script_of(&Page::read(PAGE.as_ref()));
    let script = format!("syntaur create-mission --from plan.md >/dev/null\n{script}");
    let Some(printed) = printed_by(&script) else { return };
    // Agents that work at once finish in any order.
    let sorted = |text: &str| {
        let mut lines = masked(text);
        lines.sort();
        lines
    };
    assert_eq!(sorted(&printed), sorted(&shown.join("\n")));
}
