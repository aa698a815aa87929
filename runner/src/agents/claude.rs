//! Claude Code, headless.

use serde_json::{Value, json};
use syntaur_core::sys::git::Checkout;
use syntaur_core::sys::process::Program;
use syntaur_core::sys::time::Timestamp;

use super::{Briefing, Confinement, Headless, Sighting, text};

const FLAGS: [&str; 5] = [
    "--print",
    "--verbose",
    "--output-format=stream-json",
    "--permission-mode=acceptEdits",
    "--permission-prompts=none",
];

pub struct Claude;

impl Headless for Claude {
    fn command(&self, program: Program, briefing: &Briefing) -> Program {
        let store = format!("--add-dir={}", briefing.env.store_root().display());
        let commands = match briefing.confinement {
            Confinement::Fence => "--allowedTools=Bash".to_owned(),
            // It runs a command unasked only inside its sandbox.
            Confinement::HostsSandbox => {
                let git = Checkout::containing(briefing.workspace).map(|it| it.common_dir);
                let writable: Vec<_> =
                    briefing.writable.iter().chain(&git).map(|it| it.to_string_lossy()).collect();
                let sandbox = json!({
                    "enabled": true,
                    "failIfUnavailable": true,
                    "autoAllowBashIfSandboxed": true,
                    "allowUnsandboxedCommands": false,
                    "filesystem": {"allowWrite": writable},
                    "network": {"allowLocalBinding": true},
                });
                format!("--settings={}", json!({"sandbox": sandbox}))
            }
        };
        let resume = briefing.resume.map(|id| format!("--resume={id}"));
        program
            .args(FLAGS)
            .args([store, commands])
            .args(resume)
            .args(briefing.users_arguments)
            .input(briefing.prompt)
    }

    fn read(&self, line: &Value) -> Sighting {
        let blocks = || line["message"]["content"].as_array().into_iter().flatten();
        match (text(&line["type"]), text(&line["subtype"])) {
            ("system", "init") => Sighting { is_under_way: true, ..Sighting::default() },
            ("system", "api_retry") => Sighting::complaint(&format!(
                "{} (status {}); trying again",
                text(&line["error"]),
                line["error_status"]
            )),
            ("assistant", _) if line["error"].is_string() => {
                let words: Vec<_> = blocks().map(|it| text(&it["text"])).collect();
                Sighting::complaint(&format!("{} ({})", words.join(" "), text(&line["error"])))
            }
            ("assistant", _) => match blocks().find(|it| it["type"] == "tool_use") {
                Some(call) => Sighting::call_with(&call["name"], &call["input"]),
                None => Sighting::words(&blocks().map(|it| text(&it["text"])).collect::<String>()),
            },
            ("user", _) => Sighting {
                text: blocks().map(|it| result_text(&it["content"])).collect(),
                ..Sighting::default()
            },
            ("rate_limit_event", _) if line["rate_limit_info"]["status"] == "rejected" => {
                Sighting {
                    limit_resets_at: line["rate_limit_info"]["resetsAt"]
                        .as_i64()
                        .and_then(|it| Timestamp::from_second(it).ok()),
                    ..Sighting::complaint("The usage limit is reached.")
                }
            }
            ("result", kind) if line["is_error"] == true && kind != "success" => {
                Sighting::complaint(&format!("{kind}: {}", line["errors"]))
            }
            _ => Sighting::default(),
        }
    }
}

fn result_text(content: &Value) -> String {
    let parts = content.as_array().into_iter().flatten().map(|part| text(&part["text"]));
    parts.chain([text(content)]).collect()
}
