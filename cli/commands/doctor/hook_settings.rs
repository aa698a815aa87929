//! Mistakes in the user's own Claude Code hooks, which the host passes over in silence.

use std::path::Path;

use serde_json::Value;
use syntaur_core::hosts::settings_file;
use syntaur_core::sys::env::Env;
use syntaur_core::sys::files;

use super::{Report, claude};

/// Each row gives an event, the fields that its input lacks, and those that it has instead.
const WRONG_FIELDS: [(&str, &[&str], &str); 4] = [
    ("PostToolUse", &["tool_output"], "`tool_response`"),
    ("Stop", &["token_usage", "stop_reason"], "`stop_hook_active` or `last_assistant_message`"),
    ("Notification", &["title", "severity"], "`message` or `notification_type`"),
    (
        "SubagentStop",
        &["subagent_id", "result", "status"],
        "`agent_id`, `agent_type` or `last_assistant_message`",
    ),
];

pub fn check(env: &Env, report: &mut Report) {
    for file in claude::settings_files(env) {
        report.begin(&format!("Your hooks in {}", file.display()));
        let all = match settings_file::read(&file) {
            Ok(all) => all,
            Err(error) => {
                if !report.checks.iter().any(|known| known.message == error.to_string()) {
                    report.error(&error);
                }
                continue;
            }
        };
        let project = file.ancestors().nth(2).filter(|dir| *dir != env.home).unwrap_or(&env.cwd);
        for (event, groups) in all["hooks"].as_object().into_iter().flatten() {
            if event == "PreToolUseOutput" {
                report.problem(
                    "there is no event `PreToolUseOutput`, so its hooks never run",
                    "use `PostToolUse`",
                );
            }
            for (index, group) in groups.as_array().into_iter().flatten().enumerate() {
                check_group(env, project, event, index, group, report);
            }
        }
    }
}

fn check_group(
    env: &Env,
    project: &Path,
    event: &str,
    index: usize,
    group: &Value,
    report: &mut Report,
) {
    let place = format!("{event}[{index}]");
    let handlers = group["hooks"].as_array().map_or(std::slice::from_ref(group), Vec::as_slice);
    let mut mistakes = Vec::from_iter(in_group(group));
    for handler in handlers {
        mistakes.extend(in_keys(handler));
        mistakes.extend(in_source(event, handler, &source_of(env, project, handler)));
    }
    for (mistake, fix) in mistakes {
        report.problem(format!("{place}: {mistake}"), fix);
    }
    if handlers.len() > 1 {
        report.note(format!(
            "{place}: its hooks run in parallel; if their order matters, make them one command"
        ));
    }
}

/// The first text says what is wrong, and the second what to do.
type Mistake = (String, String);

fn in_group(group: &Value) -> Option<Mistake> {
    (!group["hooks"].is_array()).then(|| {
        let fix = r#"put the command inside it: "hooks": [{"type": "command", "command": ...}]"#;
        ("it has no inner `hooks` array, so it never runs".to_owned(), fix.to_owned())
    })
}

fn in_keys(handler: &Value) -> Vec<Mistake> {
    let mut found = Vec::new();
    // 1800 and 3600 are round as seconds; 5000 and 30000 only as milliseconds.
    if let Some(timeout) =
        handler["timeout"].as_u64().filter(|time| *time >= 1000 && time % 500 == 0)
    {
        found.push((
            format!("`timeout` is in seconds, and {timeout} looks like milliseconds"),
            format!("write {}", timeout.div_ceil(1000)),
        ));
    }
    if handler.get("on_error").is_some() {
        let fix = r#"remove it; "onFailure": "block" makes a failing hook block the call"#;
        found.push(("`on_error` is ignored".to_owned(), fix.to_owned()));
    }
    found
}

fn in_source(event: &str, handler: &Value, source: &str) -> Vec<Mistake> {
    let mut found = Vec::new();
    let mut add = |mistake: &str, fix: &str| found.push((mistake.to_owned(), fix.to_owned()));
    let has_any = |signs: &[&str]| signs.iter().any(|sign| source.contains(sign));
    if event == "PreToolUse" {
        let can_block = exits_with(source, "2") || has_any(&["permissionDecision", "decision"]);
        if exits_with(source, "1") && !can_block && handler["onFailure"] != "block" {
            add(
                "it ends with `exit 1`, which does not block the call",
                "exit with 2, and give the reason on stderr",
            );
        }
        if assigns_input(source) && !has_any(&["updatedInput"]) {
            add(
                "what it prints does not replace the tool's input",
                "print `hookSpecificOutput.updatedInput`",
            );
        }
    }
    if event == "PostToolUse" && source.starts_with("echo ") && !has_any(&["{", ">", "|", "exit"]) {
        add(
            "plain output does not reach the model",
            "print `hookSpecificOutput.additionalContext`",
        );
    }
    for (_, fields, instead) in WRONG_FIELDS.iter().filter(|rule| rule.0 == event) {
        for field in fields.iter().filter(|field| reads_field(source, field)) {
            add(
                &format!("it reads `{field}`, which this event does not have"),
                &format!("read {instead}"),
            );
        }
    }
    found
}

/// Gathers the text of the command and of the scripts that it names, without comment lines. Nothing
/// is run.
fn source_of(env: &Env, project: &Path, handler: &Value) -> String {
    let command = handler["command"].as_str().unwrap_or_default();
    let args = handler["args"].as_array().into_iter().flatten().filter_map(Value::as_str);
    let script = |mut path: String| {
        for (name, dir) in [("CLAUDE_PROJECT_DIR", project), ("HOME", &env.home)] {
            let dir = dir.to_string_lossy();
            path = path.replace(&format!("${{{name}}}"), &dir).replace(&format!("${name}"), &dir);
        }
        let path = project.join(syntaur_core::sys::paths::expand_home(Path::new(&path), &env.home));
        let is_script = path.extension().is_some_and(|kind| {
            ["sh", "bash", "py", "js", "mjs", "ts"].iter().any(|known| kind == *known)
        });
        files::read(&path).ok().filter(|text| is_script || text.starts_with("#!"))
    };
    let words =
        shlex::split(command).unwrap_or_default().into_iter().chain(args.map(str::to_owned));
    let texts: Vec<_> = [command.to_owned()].into_iter().chain(words.filter_map(script)).collect();
    let is_code =
        |line: &&str| !line.trim_start().starts_with('#') && !line.trim_start().starts_with("//");
    texts.iter().flat_map(|text| text.lines()).filter(is_code).collect::<Vec<_>>().join("\n")
}

fn is_word(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_'
}

/// Looks for an exit with this status, such as `exit 1` in a shell or `exit(1)` elsewhere.
fn exits_with(source: &str, status: &str) -> bool {
    let mut after = source.split("exit").skip(1).map(|rest| rest.trim_start_matches([' ', '(']));
    after.any(|rest| rest.strip_prefix(status).is_some_and(|rest| !rest.starts_with(is_word)))
}

/// Looks for an assignment to the tool's input, as in `jq '.tool_input.command = ...'`.
fn assigns_input(source: &str) -> bool {
    source.split(".tool_input").skip(1).any(|rest| {
        let rest = rest.trim_start_matches(|letter| is_word(letter) || letter == '.').trim_start();
        ["= ", "|=", "+="].iter().any(|operator| rest.starts_with(operator))
    })
}

/// Looks for jq's `.name`, `["name"]` or `.get("name")`. A variable of that name does not count.
fn reads_field(source: &str, field: &str) -> bool {
    source.match_indices(field).any(|(at, _)| {
        let (before, after) = (&source[..at], &source[at + field.len()..]);
        let is_member = before
            .strip_suffix('.')
            .is_some_and(|owner| field.contains('_') || owner.ends_with(['\'', '"', ' ', '(']));
        let is_key = before
            .strip_suffix(['\'', '"'])
            .is_some_and(|call| call.ends_with('[') || call.ends_with("get("));
        (is_member || is_key) && !after.starts_with(is_word)
    })
}
