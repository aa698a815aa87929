//! A stand-in for a host session: it sends the hook what the real host does.

use std::path::PathBuf;
use std::process::{Child, Command, Stdio};

use serde_json::{Value, json};

use super::{Run, World, executable};

pub struct Agent<'a> {
    world: &'a World,
    host: &'static str,
    pub id: String,
    /// Where the session was started.
    pub project: PathBuf,
    /// Where its calls run.
    pub cwd: PathBuf,
    pub vars: Vec<(&'static str, PathBuf)>,
    /// Stands for the host's process, and ends with the test at the latest.
    process: Child,
}

/// The hook's reply.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Answer {
    /// `deny`, `ask`, or empty.
    pub decision: String,
    /// What the model reads.
    pub text: String,
    /// What the user reads.
    pub notice: String,
}

impl Answer {
    /// `pass`, or the first rule that the text names.
    pub fn rule(&self) -> &str {
        let named = self.text.split_once('/').and_then(|(_, rest)| rest.split_once("):"));
        named.map_or("pass", |(rule, _)| rule)
    }
}

impl<'a> Agent<'a> {
    pub fn new(world: &'a World, host: &'static str, id: &str) -> Self {
        let process = Command::new("cat").stdin(Stdio::piped()).spawn().unwrap();
        let project = world.path("app");
        Self {
            world,
            host,
            id: id.to_owned(),
            cwd: project.clone(),
            project,
            vars: Vec::new(),
            process,
        }
    }

    pub fn at(mut self, dir: &str) -> Self {
        std::fs::create_dir_all(self.world.path(dir)).unwrap();
        self.project = self.world.path(dir);
        self.cwd = self.world.path(dir);
        self
    }

    /// Starts the session and grabs `slug` through its shell.
    pub fn holding(self, slug: &str) -> Self {
        self.start("startup");
        self.cli(&format!("grab {slug}")).ok();
        self
    }

    pub fn kill(&mut self) {
        self.process.kill().unwrap();
        self.process.wait().unwrap();
    }

    /// `syntaur`, as the agent's shell tool runs it.
    pub fn cli(&self, line: &str) -> Run {
        let run = self.world.cli(line).dir(&self.cwd);
        match self.host {
            "claude" => run
                .env("CLAUDE_CODE_SESSION_ID", &self.id)
                .env("CLAUDE_PID", self.process.id().to_string()),
            _ => run.env("CODEX_SESSION_ID", &self.id),
        }
    }

    /// `syntaur`, after a host that can ask has put the command to the user, who agreed.
    #[track_caller]
    pub fn agreed(&self, line: &str) -> Run {
        let mut asking = self.world.claude(&self.id);
        (asking.project, asking.cwd) = (self.project.clone(), self.cwd.clone());
        assert_eq!(asking.bash(&format!("syntaur {line}")).decision, "ask", "{line}");
        self.cli(line)
    }

    pub fn hook(&self) -> Run {
        let mut command = self.world.command(executable("syntaur-hook"));
        command.arg(self.host).envs(self.vars.iter().cloned());
        if self.host == "claude" {
            command
                .env("CLAUDE_PROJECT_DIR", &self.project)
                .env("CLAUDE_PID", self.process.id().to_string());
        }
        Run::new(command, &self.world.home).dir(if self.host == "claude" {
            &self.cwd
        } else {
            &self.project
        })
    }

    #[track_caller]
    pub fn send(&self, event: &str, mut payload: Value) -> Answer {
        payload["hook_event_name"] = event.into();
        payload["session_id"] = self.id.as_str().into();
        payload["cwd"] = self.cwd.to_str().into();
        let printed = self.hook().stdin(payload.to_string()).ok();
        let reply: Value =
            if printed.is_empty() { Value::Null } else { serde_json::from_str(&printed).unwrap() };
        let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
        let specific = &reply["hookSpecificOutput"];
        Answer {
            decision: text(&specific["permissionDecision"]),
            text: text(&specific["permissionDecisionReason"])
                + &text(&specific["additionalContext"]),
            notice: text(&reply["systemMessage"]),
        }
    }

    pub fn start(&self, source: &str) -> Answer {
        self.send("SessionStart", json!({"source": source}))
    }

    pub fn end(&self, reason: &str) {
        assert_eq!(self.send("SessionEnd", json!({"reason": reason})), Answer::default());
    }

    pub fn call(&self, tool: &str, input: Value) -> Answer {
        let mut payload = json!({"tool_name": tool});
        payload["tool_input"] = input;
        self.send("PreToolUse", payload)
    }

    pub fn bash(&self, command: &str) -> Answer {
        self.call("Bash", json!({"command": command}))
    }

    /// After a call that only reads.
    pub fn looked(&self, output: &str) -> Answer {
        self.send(
            "PostToolUse",
            json!({"tool_name": "Read", "tool_input": {}, "tool_response": output}),
        )
    }

    /// Both halves of a shell call, with `between` standing for its run.
    pub fn ran(&self, command: &str, between: impl FnOnce()) -> Answer {
        let payload = json!({"tool_name": "Bash", "tool_input": {"command": command}, "tool_use_id": format!("call-{}", command.len())});
        assert_eq!(self.send("PreToolUse", payload.clone()).decision, "", "{command}");
        between();
        self.send("PostToolUse", payload)
    }

    /// Each command with the rule that it meets, or `pass`. None of them is run.
    #[track_caller]
    pub fn assert_commands(&self, expected: &[(&str, &str)]) {
        for (command, rule) in expected {
            let answer = self.bash(&command.replace('@', "~/.syntaur/missions/billing"));
            assert_eq!(answer.rule(), *rule, "{command}\n{}", answer.text);
        }
    }

    pub fn patch(&self, sections: &str) -> Answer {
        self.call(
            "apply_patch",
            json!({"command": format!("*** Begin Patch\n{sections}\n*** End Patch\n")}),
        )
    }

    /// The host's own tool for writing a whole file.
    fn writing(&self, name: &str, text: &str) -> Value {
        let path = self.world.path(name);
        if self.host == "claude" {
            return json!({"tool_name": "Write", "tool_input": {"file_path": path, "content": text}});
        }
        let lines = text.lines().flat_map(|line| ["+", line, "\n"]).collect::<String>();
        let command =
            format!("*** Begin Patch\n*** Add File: {}\n{lines}*** End Patch\n", path.display());
        json!({"tool_name": "apply_patch", "tool_input": {"command": command}})
    }

    pub fn write_text(&self, name: &str, text: &str) -> Answer {
        self.send("PreToolUse", self.writing(name, text))
    }

    pub fn write(&self, name: &str) -> Answer {
        self.write_text(name, "text\n")
    }

    /// Tells the hook that the file has been written.
    pub fn wrote(&self, name: &str) -> Answer {
        self.send("PostToolUse", self.writing(name, &self.world.read(name)))
    }

    /// Checks the rule that each path meets: `pass`, or the id of the one that denies it.
    #[track_caller]
    pub fn assert_rules(&self, expected: &[(&str, &str)]) {
        for (name, rule) in expected {
            let answer = self.write(name);
            let decision = if *rule == "pass" { "" } else { "deny" };
            assert_eq!(
                (answer.rule(), &*answer.decision),
                (*rule, decision),
                "{} writes {name}: {}",
                self.host,
                answer.text
            );
        }
    }
}

impl Drop for Agent<'_> {
    fn drop(&mut self) {
        let _ = self.process.wait();
    }
}
