//! A scripted agent. Around each of its steps it tells the real hook what Claude Code would.

use std::fs;
use std::path::Path;

use serde_json::{Value, json};
use syntaur_core::Result;
use syntaur_core::error::IoContext;
use syntaur_core::sys::paths;

use super::sandbox::variable;
use super::terminal::{Terminal, off_script};

pub struct StandIn<'a> {
    shell: Terminal<'a>,
}

struct Reply {
    is_denial: bool,
    /// What a model would read.
    text: String,
}

impl<'a> StandIn<'a> {
    /// Starts a session in the worktree of `slug`, which the user has grabbed for it.
    pub fn start(user: &Terminal<'a>, name: &'static str, slug: &str) -> Result<Self> {
        let dir = user.dir.join(".syntaur/worktrees").join(slug);
        let variables = vec![
            variable("CLAUDE_CODE_SESSION_ID", name),
            variable("CLAUDE_PID", std::process::id().to_string()),
            variable("CLAUDE_PROJECT_DIR", &dir),
        ];
        let stand_in = Self { shell: Terminal { who: name, dir, variables, ..*user } };
        stand_in.tell_hook("SessionStart", json!({"source": "startup"}))?;
        Ok(stand_in)
    }

    pub fn write(&self, file: &str, text: &str) -> Result<()> {
        let path = self.shell.dir.join(file);
        let heard =
            self.call(&writing(&path, text), || fs::write(&path, text).cannot("write", &path))?;
        self.shell.show(format!("writes {file}"), text);
        self.show_news(&heard);
        Ok(())
    }

    /// Asks for a write that the hook has to deny.
    pub fn stray_to(&self, file: &str, text: &str) -> Result<()> {
        let path = paths::resolve(&self.shell.dir.join(file));
        let reply = self.tell_hook("PreToolUse", writing(&path, text))?;
        if !reply.is_denial {
            return Err(off_script(&format!("the hook let a write to {file} through")));
        }
        self.shell.show(format!("tries to write {file}, and is denied"), &reply.text);
        Ok(())
    }

    pub fn run(&self, line: &str) -> Result<()> {
        self.call(&running(line), || self.shell.run(line)).map(|heard| self.show_news(&heard))
    }

    pub fn run_failing(&self, line: &str) -> Result<()> {
        let heard = self.call(&running(line), || self.shell.run_failing(line))?;
        self.show_news(&heard);
        Ok(())
    }

    /// Reads a file, and so hears whatever news the hook has for it.
    pub fn look_at(&self, file: &str) -> Result<()> {
        let call = json!({"tool_name": "Read", "tool_input": {"file_path": file}});
        self.tell_hook("PostToolUse", call).map(|reply| self.show_news(&reply.text))
    }

    pub fn hand_in(&self, message: &str) -> Result<()> {
        self.run(&format!("git commit -qam \"{message}\" && syntaur review"))
    }

    pub fn end(self) -> Result<()> {
        self.tell_hook("SessionEnd", json!({"reason": "other"})).map(drop)
    }

    /// Does `act` if the hook allows the call, and returns what the hook said around it.
    fn call(&self, call: &Value, act: impl FnOnce() -> Result<()>) -> Result<String> {
        let before = self.tell_hook("PreToolUse", call.clone())?;
        if before.is_denial {
            return Err(off_script(&before.text));
        }
        act()?;
        let after = self.tell_hook("PostToolUse", call.clone())?;
        Ok(format!("{}\n{}", before.text, after.text))
    }

    fn show_news(&self, news: &str) {
        if !news.trim().is_empty() {
            self.shell.show("hears from the hook".to_owned(), news.trim());
        }
    }

    fn tell_hook(&self, event: &str, mut payload: Value) -> Result<Reply> {
        payload["hook_event_name"] = event.into();
        payload["session_id"] = self.shell.who.into();
        payload["cwd"] = self.shell.dir.to_string_lossy().into();
        let printed = self.shell.run_unseen("syntaur-hook claude", &payload.to_string())?;
        let reply: Value = serde_json::from_str(&printed).unwrap_or_default();
        let reply = &reply["hookSpecificOutput"];
        let text = ["permissionDecisionReason", "additionalContext"].map(|key| reply[key].as_str());
        Ok(Reply {
            is_denial: reply["permissionDecision"] == "deny",
            text: text.into_iter().flatten().collect(),
        })
    }
}

fn writing(path: &Path, text: &str) -> Value {
    let input = json!({"file_path": path.to_string_lossy(), "content": text});
    json!({"tool_name": "Write", "tool_input": input})
}

fn running(line: &str) -> Value {
    json!({"tool_name": "Bash", "tool_input": {"command": line}})
}
