//! The help: the commands in groups, by who runs them and when, and examples of each.
//!
//! It is added to the parser only once there is something to print, so other calls never pay for it.

use std::ffi::OsString;

use clap::Command;
use clap::error::{ContextKind, ContextValue};

use super::Cli;

pub struct Group {
    pub title: &'static str,
    /// Each command's name, with its examples. An example leaves out `syntaur` and that name.
    pub commands: &'static [(&'static str, &'static [&'static str])],
}

#[rustfmt::skip]
pub const GROUPS: &[Group] = &[
    Group { title: "Every day", commands: &[
        ("create-mission", &["--from plan.md", "--from plan.md --dry-run", "'Checkout'"]),
        ("run", &["-- claude", "--dry-run", "--agents 2 --max-cost 20 --watch -- codex"]),
        ("attention", &["", "--here"]),
        ("diff", &["--mission checkout", "cart-totals --stat", "cart-totals --since-review"]),
        ("merge", &["--mission checkout", "cart-totals", "cart-totals --send-back"]),
        ("dashboard", &["", "--no-open --port 4900"]),
    ]},
    Group { title: "Getting started", commands: &[
        ("demo", &["", "--no-open"]),
        ("setup", &["--yes --allow-store", "--codex --dry-run"]),
        ("setup-adapter", &["opencode --allow-store", "cursor --remove"]),
        ("doctor", &["", "--fix"]),
        ("completions", &["bash", "fish | source"]),
    ]},
    Group { title: "Planning", commands: &[
        ("create-assignment", &[
            "'Gift cards' --mission checkout --criterion 'A used card is refused'",
            "'Fix the footer' --one-off",
        ]),
        ("edit", &["gift-cards --priority high", "gift-cards --add-dependency cart-totals"]),
        ("cancel", &["gift-cards --reason 'Not this year'"]),
        ("reopen", &["gift-cards"]),
        ("create-playbook", &["'Small migrations' --rules 'One table per migration.'"]),
        ("list-playbooks", &[""]),
    ]},
    Group { title: "Starting and steering agents yourself", commands: &[
        ("grab", &["cart-totals", "--next --mission checkout --worktree -- claude"]),
        ("answer", &["'After 30 days' --assignment cart-totals"]),
        ("comment", &["cart-totals prices.toml:1 'Use a whole percentage'"]),
        ("start", &["cart-totals --reason 'Nearly there'", "cart-totals --resume"]),
        ("unblock", &["cart-totals"]),
        ("allow", &["~/blog", "--list", "--remove ~/blog"]),
        ("undo", &["cart-totals --list", "cart-totals --to 2"]),
        ("assign", &["cart-totals --agent codex"]),
        ("release", &["cart-totals"]),
    ]},
    Group { title: "Looking around", commands: &[
        ("status", &["", "--mission checkout"]),
        ("list", &["--ready", "--mission checkout --status review --json"]),
        ("show", &["checkout/cart-totals"]),
        ("search", &["'guest carts'"]),
        ("log", &["cart-totals", "--denied --follow"]),
        ("sessions", &["--active"]),
        ("usage", &["--mission checkout", "--since 7d"]),
    ]},
    Group { title: "What agents run as they work", commands: &[
        ("brief", &["", "cart-totals"]),
        ("plan", &["", "- --status in_progress < steps.md"]),
        ("progress", &["'Lines are summed, and tax is added'"]),
        ("criteria", &[
            "list", "add 'An empty cart costs nothing'", "tick 1 2", "untick 2", "remove 2",
        ]),
        ("ask", &["'Do guest carts expire?'"]),
        ("decision", &["--title 'Store cents' --decision 'Integers, since floats round'"]),
        ("memory", &["'Lock order' 'Lock a cart before its lines'"]),
        ("resource", &["'Tax rules' 'Tax is rounded per line' --category documentation"]),
        ("handoff", &["--summary 'Totals work, with tests' --next 'Guest carts'"]),
        ("review", &[""]),
        ("complete", &["", "cart-totals"]),
        ("block", &["--reason 'There is no test account'"]),
        ("fail", &["--reason 'The provider has no such API'"]),
    ]},
    Group { title: "Guards", commands: &[
        ("guards", &["", "init", "schema"]),
        ("trust", &["", "--revoke"]),
        ("explain", &["~/blog/index.md", "--command 'cp README.md ../blog/'"]),
        ("check", &["--staged", "--since main --strict"]),
        ("audit-context", &["", "--host claude --strict"]),
    ]},
    Group { title: "Upkeep", commands: &[
        ("prune", &["--dry-run", "--discard gift-cards"]),
        ("archive", &["checkout --reason Shipped"]),
        ("unarchive", &["checkout"]),
        ("restore", &["cart-totals"]),
        ("relocate", &["", "~/old/shop"]),
        ("rebuild", &["", "--check"]),
        ("track-session", &["--description 'Reading the old logs'"]),
        ("track-server", &["shop-dev", "--list"]),
        ("init", &[""]),
        ("install-plugin", &["--allow-store"]),
        ("install-codex-plugin", &["--allow-store"]),
        ("uninstall", &["--dry-run", "--codex"]),
    ]},
];

/// Gives the whole command lines that show the command in use.
pub fn examples(name: &str) -> Vec<String> {
    let entries = GROUPS.iter().flat_map(|group| group.commands).filter(|it| it.0 == name);
    let line = |arguments| format!("syntaur {name} {arguments}").trim_end().to_owned();
    entries.flat_map(|it| it.1).map(line).collect()
}

impl Group {
    pub fn members<'a>(&self, parser: &'a Command) -> impl Iterator<Item = &'a Command> {
        self.commands.iter().filter_map(|(name, _)| parser.find_subcommand(name))
    }

    /// Clap cannot group subcommands, so each group is laid out as the help of a command of its own.
    fn listing(&self, parser: &Command) -> String {
        let members = self.members(parser).enumerate();
        Command::new("syntaur")
            .subcommands(members.map(|(order, it)| it.clone().display_order(order)))
            .disable_help_subcommand(true)
            .max_term_width(100)
            .help_template("{subcommands}")
            .render_help()
            .ansi()
            .to_string()
    }
}

fn parser() -> Command {
    let parser = Cli::whole_parser();
    let style = *parser.get_styles().get_header();
    let heading = |title: &str| format!("{style}{title}:{style:#}\n");
    let groups = GROUPS.iter().map(|it| heading(it.title) + &it.listing(&parser));
    let template = format!(
        "{{about}}\n\n{{usage-heading}} {{usage}}\n\n{}\n{}{{options}}{{after-help}}",
        groups.collect::<Vec<_>>().join("\n"),
        heading("Options"),
    );
    let ending = |lines: &[String]| format!("{}  {}", heading("Examples"), lines.join("\n  "));
    parser.help_template(template).mut_subcommands(|command| {
        let all = examples(command.get_name());
        command.after_help(ending(&all)).mut_subcommands(|inner| {
            let mut own = all.clone();
            own.retain(|line| line.split(' ').nth(2) == Some(inner.get_name()));
            inner.after_help(ending(&own))
        })
    })
}

/// Gives what to print for arguments that name nothing to run: help, the version or a complaint.
pub fn message(args: impl IntoIterator<Item = OsString>) -> Option<clap::Error> {
    let mut parser = parser();
    let mut message = parser.try_get_matches_from_mut(args).err()?;
    // Clap suggests hidden commands too.
    if let Some(ContextValue::Strings(mut names)) = message.remove(ContextKind::SuggestedSubcommand)
    {
        names.retain(|name| !parser.find_subcommand(name).is_some_and(Command::is_hide_set));
        if names.is_empty() {
            // An empty list of further tips would still leave a blank line.
            message.remove(ContextKind::Suggested);
        } else {
            message.insert(ContextKind::SuggestedSubcommand, ContextValue::Strings(names));
        }
    }
    Some(message)
}

#[cfg(test)]
mod tests {
    use clap::CommandFactory;

    use super::*;

    fn printed(line: &str) -> String {
        message(line.split(' ').map(OsString::from)).unwrap().to_string()
    }

    #[test]
    fn each_command_is_in_one_group_unless_it_is_hidden() {
        let (parser, help) = (Cli::command(), printed("syntaur --help"));
        for command in parser.get_subcommands() {
            let name = command.get_name();
            let count = help.matches(&format!("\n  {name} ")).count();
            assert_eq!(count, usize::from(!command.is_hide_set()), "list `{name}` in GROUPS");
        }
    }

    #[test]
    fn a_commands_help_ends_with_its_examples() {
        for line in ["syntaur show --help", "syntaur show -h", "syntaur help show"] {
            assert!(printed(line).ends_with("Examples:\n  syntaur show checkout/cart-totals\n"));
        }
        assert!(printed("syntaur guards init -h").ends_with("Examples:\n  syntaur guards init\n"));
    }

    #[test]
    fn a_hidden_command_is_never_suggested() {
        assert!(printed("syntaur stauts").contains("'status'"));
        for hidden in Cli::command().get_subcommands().filter(|it| it.is_hide_set()) {
            let complaint = printed(&format!("syntaur {}x", hidden.get_name()));
            assert!(!complaint.contains(&format!("'{}'", hidden.get_name())), "{complaint}");
        }
    }
}
