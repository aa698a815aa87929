//! What is written about the commands, held to the argument parser.

#[path = "../../tests/cli/docs/pages.rs"]
mod pages;

use std::fs;
use std::path::Path;

use clap::{Arg, Command};

use self::pages::{AGENT_TEXTS, Code, MANUAL, Page, ROOT};
use super::{Cli, help};

const REFERENCE: &str = "docs/cli.md";
const REGENERATE: &str = "UPDATE_DOCS=1 cargo test --bin syntaur documented";

/// Finds the arguments of each `syntaur` command in `text`, and in the backticks of a quoted
/// message.
fn commands_in(text: &str) -> Vec<Vec<String>> {
    let is_operator = |word: &String| word.starts_with(['|', '&', ';', '<', '>']) || word == "$";
    let text = text.replace("\\\n", " ").replace("<(", "; ").replace("$(", "; ");
    let mut commands = Vec::new();
    for piece in text.split(['\n', '`']) {
        let words = shlex::split(piece).unwrap_or_else(|| {
            assert!(!piece.starts_with("syntaur "), "a quote is left open in: {piece}");
            Vec::new()
        });
        for command in words.split(|word| is_operator(word) || word == "run:") {
            let mut words = command.iter().skip_while(|word| word.contains('='));
            if words.next().is_some_and(|program| program == "syntaur") {
                commands.push(words.map(|word| filled_in(word)).collect());
            }
        }
    }
    commands
}

/// Any placeholder will do for text, but not for a number.
fn filled_in(word: &str) -> String {
    match word.trim_matches(['[', ']', ')', '"']) {
        "N" | "NUMBER" => "1".to_owned(),
        word => word.to_owned(),
    }
}

fn fault(args: &[String], is_in_prose: bool) -> Option<String> {
    let parser = Cli::whole_parser();
    let is_name = args.iter().try_fold(&parser, Command::find_subcommand).is_some();
    if is_name && is_in_prose {
        return None;
    }
    let words = ["syntaur"].into_iter().chain(args.iter().map(String::as_str));
    let error = parser.try_get_matches_from(words).err().filter(clap::Error::use_stderr)?;
    Some(format!("syntaur {}\n{error}", args.join(" ")))
}

#[test]
fn every_command_that_is_written_down_parses() {
    let mut faults = Vec::new();
    for places in [&MANUAL[..], &AGENT_TEXTS] {
        let pages = Page::all(places).into_iter().filter(|page| page.path != Path::new(REFERENCE));
        let mut seen = 0;
        for Code { place, language, text } in pages.flat_map(|page| page.code()) {
            for args in commands_in(&text) {
                seen += 1;
                faults.extend(fault(&args, language.is_none()).map(|it| format!("{place}: {it}")));
            }
        }
        assert!(seen > 0, "no command was found in {places:?}");
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn every_example_in_the_help_parses() {
    for (name, _) in help::GROUPS.iter().flat_map(|group| group.commands) {
        let examples = commands_in(&help::examples(name).join("\n"));
        assert!(!examples.is_empty(), "`{name}` has no example");
        for args in examples {
            assert_eq!(fault(&args, false), None);
        }
    }
}

#[test]
fn a_wrong_command_is_noticed_wherever_it_stands() {
    let faults = |text, is_in_prose| {
        commands_in(text).iter().filter_map(|args| fault(args, is_in_prose)).count()
    };
    for wrong in [
        "syntaur grub",
        "syntaur grab --nxt",
        "syntaur guards int",
        "cd app && A=1 syntaur list \\\n  --redy",
        "echo x | syntaur plan --status done <<'EOF'",
        "source <(syntaur completions basic)",
        "- run: syntaur check --sinse main",
        "Propose it with `syntaur asks TEXT`.",
    ] {
        assert_eq!(faults(wrong, true), 1, "{wrong}");
    }
    assert_eq!((faults("syntaur search", true), faults("syntaur search", false)), (0, 1));
}

fn cell(text: &str) -> String {
    text.replace('|', "\\|").replace('\n', " ")
}

fn row(arg: &Arg) -> String {
    let short = arg.get_short().map(|short| format!("-{short}, ")).unwrap_or_default();
    let mut about: Vec<_> = arg.get_help().map(ToString::to_string).into_iter().collect();
    if arg.get_action().takes_values() {
        let choices: Vec<_> =
            arg.get_possible_values().iter().map(|value| value.get_name().to_owned()).collect();
        if !choices.is_empty() {
            about.push(format!("[one of: {}]", choices.join(", ")));
        }
        let defaults = arg.get_default_values().iter();
        about.extend(defaults.map(|value| format!("[default: {}]", value.display())));
    }
    format!("| `{short}{}` | {} |\n", cell(&arg.to_string()), cell(&about.join(" ")))
}

fn table<'a>(args: impl Iterator<Item = &'a Arg>) -> String {
    let rows: String =
        args.filter(|arg| !arg.is_hide_set() && arg.get_id() != "help").map(row).collect();
    if rows.is_empty() { rows } else { format!("\n| Argument | Meaning |\n|---|---|\n{rows}") }
}

fn subcommands(command: &Command) -> impl Iterator<Item = &Command> {
    command.get_subcommands().filter(|sub| !sub.is_hide_set() && sub.get_name() != "help")
}

/// A command's arguments are listed once, with the command that introduces them.
fn section(command: &Command, parent: &Command, depth: usize) -> String {
    let name = command.get_bin_name().unwrap().trim_start_matches("syntaur ");
    let usage = command.clone().render_usage().to_string().replace("\n       ", "\n");
    let is_own = |arg: &&Arg| parent.get_arguments().all(|above| above.get_id() != arg.get_id());
    let own = format!(
        "\n{} {name}\n\n{}.\n\n```text\n{}\n```\n{}",
        "#".repeat(depth),
        command.get_about().unwrap(),
        usage.trim_start_matches("Usage: "),
        table(command.get_arguments().filter(is_own)),
    );
    subcommands(command).fold(own, |text, sub| text + &section(sub, command, depth + 1))
}

fn reference() -> String {
    let parser = Cli::whole_parser();
    let link = |sub: &Command| {
        format!("| [{0}](#{0}) | {1} |\n", sub.get_name(), sub.get_about().unwrap())
    };
    let listing = |group: &help::Group| {
        let rows: String = group.members(&parser).map(link).collect();
        format!("\n| {} | |\n|---|---|\n{rows}", group.title)
    };
    let top = format!(
        "# Commands\n\n<!-- Generated from the argument parser by `{REGENERATE}`. -->\n\n{}\n\
         {}\n## Global options\n{}",
        parser.get_after_help().unwrap(),
        help::GROUPS.iter().map(listing).collect::<String>(),
        table(parser.get_arguments()),
    );
    subcommands(&parser).fold(top, |text, sub| text + &section(sub, &parser, 2))
}

#[test]
fn the_reference_is_current() {
    let (path, current) = (Path::new(ROOT).join(REFERENCE), reference());
    if std::env::var_os("UPDATE_DOCS").is_some() {
        fs::write(&path, &current).unwrap();
    }
    let is_current = fs::read_to_string(&path).is_ok_and(|committed| committed == current);
    assert!(is_current, "{REFERENCE} is stale; run `{REGENERATE}`");
}
