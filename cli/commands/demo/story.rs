//! What happens in the demo, and what is said about it.

use syntaur_core::Result;

use super::shop::{self, PRICES, RECEIPT};
use super::stand_in::StandIn;
use super::terminal::Terminal;

const OPENING: &str = "\
This is a day with Syntaur, in a small shop's repository.
The agents are scripted stand-ins: no model runs, and nothing is spent. The commands, the hook and
the merge queue are the real ones. `~` below is a throwaway folder; nothing of yours is changed.";

const COMMANDS_OF_A_DAY: &str = "
  syntaur create-mission --from plan.md     turn a plan into assignments
  syntaur grab --next --worktree -- claude  put an agent on one (or codex, or opencode)
  syntaur run -- claude                     or have agents work through them all, unattended
  syntaur attention                         see what needs you
  syntaur diff SLUG                         read the work; `comment` and `start` send it back
  syntaur merge SLUG                        test it as merged, and merge it";

pub fn play(user: &Terminal) -> Result<()> {
    user.audience.tell(OPENING);
    shop::create(user)?;
    plan(user)?;
    let (tax, shipping) = hand_out(user)?;
    work(user, &tax, &shipping)?;
    review(user, &tax)?;
    merge(user, tax)?;
    resolve_conflict(user, shipping)?;
    go_on(user)?;
    user.audience.scene("The commands of a day", COMMANDS_OF_A_DAY)
}

fn plan(user: &Terminal) -> Result<()> {
    user.audience.scene(
        "1. A plan",
        "You write a plan in markdown. It becomes a mission, with an assignment for each heading.",
    )?;
    user.run("cat plan.md")?;
    user.run("syntaur create-mission --from plan.md")
}

fn hand_out<'a>(user: &Terminal<'a>) -> Result<(StandIn<'a>, StandIn<'a>)> {
    user.audience.scene(
        "2. Two agents",
        "`grab` gives an assignment a git worktree of its own, and an agent starts there.\n\
         With a real agent, you would end the command with `-- claude`.",
    )?;
    Ok((put_on(user, "stand-in-1", "add-tax")?, put_on(user, "stand-in-2", "free-shipping")?))
}

fn put_on<'a>(user: &Terminal<'a>, name: &'static str, slug: &str) -> Result<StandIn<'a>> {
    user.run_abridged(&format!("syntaur grab {slug} --worktree --agent {name}"))?;
    StandIn::start(user, name, slug)
}

fn work(user: &Terminal, tax: &StandIn, shipping: &StandIn) -> Result<()> {
    user.audience.scene(
        "3. A denial",
        "The hook sees each step before an agent takes it, and holds the agent to its own work.",
    )?;
    shipping.stray_to("../add-tax/prices.toml", "shipping = 0\n")?;

    user.audience.scene(
        "4. The work",
        "Both change the same file, each in its own worktree, and are warned of that.\n\
         They hand in with `review`, which first runs the project's tests.",
    )?;
    tax.write(PRICES, "shipping = 5\ntax = 0.2\n")?;
    shipping.write(PRICES, "shipping = 0\n")?;
    shipping.hand_in("Ship for free")?;
    tax.hand_in("Add tax")
}

fn review(user: &Terminal, tax: &StandIn) -> Result<()> {
    user.audience
        .scene("5. A review", "`attention` lists what needs you. `diff` shows the work.")?;
    user.run("syntaur attention")?;
    user.run("syntaur diff add-tax")?;

    user.audience.scene(
        "6. A second try",
        "You comment on a line and send the work back. The agent hears of it at its next step.",
    )?;
    user.run("syntaur comment add-tax prices.toml:2 \"Use a whole percentage\"")?;
    user.run("syntaur start add-tax --reason \"Nearly there\"")?;
    tax.look_at(PRICES)?;
    tax.write(PRICES, "shipping = 5\ntax = 20\n")?;
    tax.hand_in("Use a whole percentage")
}

fn merge(user: &Terminal, tax: StandIn) -> Result<()> {
    user.audience.scene(
        "7. A merge",
        "The queue builds the merged commit and tests it. Only then does main move.",
    )?;
    tax.end()?;
    user.run("syntaur merge add-tax")
}

fn resolve_conflict(user: &Terminal, shipping: StandIn) -> Result<()> {
    user.audience.scene(
        "8. A conflict",
        "The other branch now conflicts, so the queue refuses it, and its agent gets to resolve that.",
    )?;
    user.run_failing("syntaur merge free-shipping --send-back")?;
    shipping.look_at(PRICES)?;
    shipping.run_failing("git merge main")?;
    shipping.write(PRICES, "shipping = 0\ntax = 20\n")?;
    shipping.hand_in("Merge main")?;
    shipping.end()?;
    user.run("syntaur merge free-shipping")
}

fn go_on(user: &Terminal) -> Result<()> {
    user.audience.scene(
        "9. What waited",
        "Main has both changes, so the receipt can start. It is left in review, for you.",
    )?;
    user.run("cat prices.toml")?;
    let receipt = put_on(user, "stand-in-3", "receipt")?;
    receipt.write(RECEIPT, "Shipping: free\nTax: {tax}\nTotal: {total}\n")?;
    receipt.hand_in("Show shipping and tax")?;
    receipt.end()?;
    user.run("syntaur status")
}
