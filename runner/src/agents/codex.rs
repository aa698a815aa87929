//! Codex, headless, inside its own sandbox.

use serde_json::Value;
use syntaur_core::sys::files;
use syntaur_core::sys::git::Checkout;
use syntaur_core::sys::process::Program;

use super::{Briefing, Headless, Sighting, text};

/// Without the network, its sandbox also refuses the loopback sockets that tests open.
const FLAGS: [&str; 5] = [
    "exec",
    "--json",
    "--sandbox=workspace-write",
    "-c",
    "sandbox_workspace_write.network_access=true",
];
/// It keeps a folder called `.git` read-only even if that is added, so a commit needs these parts.
const SHARED_BY_WORKTREES: [&str; 6] = ["objects", "refs", "logs", "reftable", "lfs", "rr-cache"];

const NOTE: &str =
    "Git may complain of packed-refs.lock in your sandbox, and commits all the same.\n";

pub struct Codex;

impl Headless for Codex {
    fn command(&self, program: Program, briefing: &Briefing) -> Program {
        let git = Checkout::containing(briefing.workspace).into_iter().flat_map(|it| {
            let _ = files::create_dirs(&it.common_dir.join("logs"));
            SHARED_BY_WORKTREES.map(|name| it.common_dir.join(name)).into_iter().chain([it.git_dir])
        });
        let folders = git.chain(briefing.writable.iter().cloned()).filter(|it| it.is_dir());
        let program = folders
            .fold(program.args(FLAGS), |program, folder| program.arg("--add-dir").arg(folder));
        let resume = briefing.resume.into_iter().flat_map(|id| ["resume", id]);
        program
            .args(briefing.users_arguments)
            .args(resume)
            .arg("-")
            .input(format!("{}{NOTE}", briefing.prompt))
    }

    fn read(&self, line: &Value) -> Sighting {
        let item = &line["item"];
        match (text(&line["type"]), text(&item["type"])) {
            ("error", _) => Sighting::complaint(text(&line["message"])),
            ("turn.failed", _) => Sighting::complaint(text(&line["error"]["message"])),
            // These are its warnings.
            (_, "error") => {
                Sighting { text: text(&item["message"]).to_owned(), ..Sighting::default() }
            }
            ("item.started", "command_execution") => Sighting::call("Bash", text(&item["command"])),
            ("item.completed", "command_execution") => {
                Sighting::words(text(&item["aggregated_output"]))
            }
            ("item.completed", "file_change") => {
                Sighting::call("Edit", text(&item["changes"][0]["path"]))
            }
            ("item.completed", _) => Sighting::words(text(&item["text"])),
            _ => Sighting::default(),
        }
    }
}
