//! OpenCode 1 and 2, headless.

use std::path::{Path, PathBuf};
use std::time::Duration;

use serde_json::{Map, Value, json};
use syntaur_core::error::Advice;
use syntaur_core::hosts::adapter_files::OPENCODE_SHIM;
use syntaur_core::sys::env::Env;
use syntaur_core::sys::process::Program;
use syntaur_core::{Error, Result};

use super::{Briefing, Headless, Sighting, text};

const TIME_TO_ANSWER: Duration = Duration::from_secs(30);

pub struct OpenCode {
    /// Version 2 would hand the work to a server that outlives the attempt.
    has_service: bool,
    /// The folder with our adapter in the user's checkout.
    adapter: PathBuf,
}

impl OpenCode {
    pub fn find(env: &Env, program: &Path) -> Result<Self> {
        if !env.cwd.join(OPENCODE_SHIM).is_file() {
            return Err(Error::refused(
                "OpenCode would not run Syntaur's hook, since this project has no adapter",
                Advice::terminal("run `syntaur setup-adapter opencode`"),
            ));
        }
        let version = Program::new(program).arg("--version").run(TIME_TO_ANSWER)?.text();
        let has_service =
            !version.trim_start_matches(|it: char| !it.is_ascii_digit()).starts_with("1.");
        Ok(Self { has_service, adapter: env.cwd.join(".opencode") })
    }
}

impl Headless for OpenCode {
    fn command(&self, mut program: Program, briefing: &Briefing) -> Program {
        // An adapter that is not committed is in no worktree.
        if !briefing.workspace.join(OPENCODE_SHIM).is_file() {
            program = program.env("OPENCODE_CONFIG_DIR", &self.adapter);
        }
        // A question would end the session, where a refusal lets it go on.
        let open = [briefing.env.store_root(), "/tmp".into()]
            .map(|it| (format!("{}/**", it.display()), json!("allow")));
        let outside: Map<_, _> =
            [("*".to_owned(), json!("deny"))].into_iter().chain(open).collect();
        if briefing.env.var("OPENCODE_PERMISSION").is_none() {
            program = program
                .env("OPENCODE_PERMISSION", json!({"external_directory": outside}).to_string());
        }
        program
            .args(["run", "--format=json"])
            .args(self.has_service.then_some("--standalone"))
            .args(briefing.resume.map(|id| format!("--session={id}")))
            .args(briefing.users_arguments)
            .input(briefing.prompt)
    }

    fn read(&self, line: &Value) -> Sighting {
        let (part, error) = (&line["part"], &line["error"]);
        match text(&line["type"]) {
            "error" => {
                let message = [&error["data"]["message"], &error["message"], &error["name"]]
                    .into_iter()
                    .find_map(Value::as_str);
                let status =
                    error["data"]["statusCode"].as_u64().map(|code| format!(" (status {code})"));
                Sighting::complaint(&format!(
                    "{}{}",
                    message.unwrap_or_default(),
                    status.unwrap_or_default()
                ))
            }
            "tool_use" => {
                let (call, state) =
                    (Sighting::call_with(&part["tool"], &part["state"]["input"]), &part["state"]);
                Sighting {
                    text: format!(
                        "{}\n{}{}",
                        call.text,
                        text(&state["output"]),
                        text(&state["error"])
                    ),
                    ..call
                }
            }
            "text" => Sighting::words(text(&part["text"])),
            "step_start" => Sighting { is_under_way: true, ..Sighting::default() },
            _ => Sighting::default(),
        }
    }
}
