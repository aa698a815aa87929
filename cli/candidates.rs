//! What Tab offers. The shell asks `syntaur` each time, so the slugs are those of that moment.

use std::collections::BTreeSet;
use std::path::Path;

use clap::{Arg, Command, CommandFactory};
use clap_complete::{ArgValueCandidates, CompleteEnv, CompletionCandidate};
use syntaur_core::format::names;
use syntaur_core::model::layout::{AssignmentDir, MissionDir};
use syntaur_core::model::status::{Priority, Status};
use syntaur_core::store::Store;
use syntaur_core::sys::env::Env;

use crate::commands::Cli;

/// The shell's script sets this variable when it asks for candidates.
pub const VARIABLE: &str = "SYNTAUR_COMPLETE";

/// Answers the shell and exits, if that is why this process was started.
pub fn serve() {
    CompleteEnv::with_factory(|| with_candidates(visible_commands())).var(VARIABLE).complete();
}

/// Leaves the hidden commands out, since clap would offer them where nothing else matches.
fn visible_commands() -> Command {
    let (top, whole) = (Cli::command(), Cli::whole_parser());
    let visible = top.get_subcommands().filter(|it| !it.is_hide_set());
    Command::new("syntaur")
        .version(env!("CARGO_PKG_VERSION"))
        .args(top.get_arguments().cloned())
        .subcommands(visible.filter_map(|it| whole.find_subcommand(it.get_name())).cloned())
}

/// Gives each argument its candidates by its name, so that a new command needs nothing of its own.
fn with_candidates(command: Command) -> Command {
    let name = command.get_name().to_owned();
    let attach = |arg: Arg| {
        let is_list =
            arg.get_value_names().is_some_and(|names| names.iter().any(|name| name == "SLUGS"));
        let source: fn() -> Vec<CompletionCandidate> = match arg.get_id().as_str() {
            "mission" => missions,
            "slug" if arg.is_positional() && name.ends_with("archive") => missions,
            "slug" if arg.is_positional() => assignments,
            "assignment" => assignments,
            _ if is_list => assignments,
            "priority" => priorities,
            "status" if name == "list" => {
                || Status::built_in().map(|status| status.id().into()).collect()
            }
            _ => return arg,
        };
        arg.add(ArgValueCandidates::new(source))
    };
    command.mut_args(attach).mut_subcommands(with_candidates)
}

/// Finds the value that the line being completed gives to `flag`.
fn typed(flag: &str) -> Option<String> {
    let words: Vec<_> =
        std::env::args_os().map(|word| word.to_string_lossy().into_owned()).collect();
    // Bash makes three words of `--flag=value`.
    let mut rest =
        words.iter().flat_map(|word| word.splitn(2, '=')).filter(|word| !word.is_empty());
    rest.find(|word| *word == flag)?;
    rest.next().map(str::to_owned)
}

fn mission_dirs(only: Option<&str>) -> Vec<MissionDir> {
    let dir = typed("--dir");
    let store =
        Env::from_process().and_then(|env| Store::open(&env, dir.as_deref().map(Path::new)));
    store.and_then(|store| store.missions_matching(only)).unwrap_or_default()
}

/// Offers a slug only if it is one plain word, since the shell would run anything more.
fn candidate(slug: &str) -> Option<CompletionCandidate> {
    (names::shell_word(slug) == slug).then(|| CompletionCandidate::new(slug))
}

fn priorities() -> Vec<CompletionCandidate> {
    let words = Priority::CHOICES.split([',', ' ']);
    words.filter(|word| Priority::parse(word).is_some()).map(Into::into).collect()
}

fn missions() -> Vec<CompletionCandidate> {
    mission_dirs(None).iter().filter_map(|mission| candidate(&mission.slug)).collect()
}

fn assignments() -> Vec<CompletionCandidate> {
    let missions = mission_dirs(typed("--mission").as_deref());
    let all = missions.iter().flat_map(MissionDir::assignment_candidates).flatten();
    let slugs: BTreeSet<_> = all.filter(AssignmentDir::exists).map(|dir| dir.slug).collect();
    slugs.iter().filter_map(|slug| candidate(slug)).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_hidden_command_is_never_offered() {
        let offered = |start: &str| {
            let (mut command, words) = (super::visible_commands(), ["syntaur", start]);
            let words = words.map(Into::into).to_vec();
            clap_complete::engine::complete(&mut command, words, 1, None).unwrap().len()
        };
        assert_eq!(["deli", "jud", "dash"].map(offered), [0, 0, 1]);
    }
}
