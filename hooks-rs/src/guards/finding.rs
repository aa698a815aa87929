//! One thing that a guard objects to.

use std::path::{Path, PathBuf};

use syntaur_core::model::verdict::Verdict;
use syntaur_core::sys::files;

use crate::effects::Message;

const CRASHED: &str = "guard-crashed";

#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
pub struct Finding {
    pub guard: &'static str,
    pub rule: String,
    /// A guard returns the strictest verdict that the finding deserves. Its level may lower that.
    pub verdict: Verdict,
    /// What is wrong, naming the path.
    pub problem: String,
    /// What to do instead.
    pub advice: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub path: Option<PathBuf>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub line: Option<usize>,
    /// The file and line, where `problem` does not name them.
    #[serde(skip)]
    pub place: Option<String>,
    /// Whether it stays a warning, even with `strict`.
    #[serde(skip)]
    pub is_advice: bool,
    /// Warnings of one rule with the same identity are given once in a session.
    #[serde(skip)]
    pub identity: String,
    #[serde(skip)]
    pub approval: Option<Approval>,
}

/// How a `syntaur` command that is the user's to decide can come to run.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Approval {
    /// The command looks for this in the journal, to learn that the user was asked.
    pub key: String,
    /// The command for the user's own terminal, if the call says all of it.
    pub for_terminal: Option<String>,
}

impl Finding {
    pub fn new(
        rule: &str,
        verdict: Verdict,
        problem: impl Into<String>,
        advice: impl Into<String>,
    ) -> Self {
        let problem: String = problem.into();
        Self {
            guard: "",
            rule: rule.to_owned(),
            verdict,
            identity: problem.clone(),
            problem,
            advice: advice.into(),
            path: None,
            line: None,
            place: None,
            is_advice: false,
            approval: None,
        }
    }

    /// Stands for a guard that crashed, and so has passed nothing.
    pub fn crash(guard: &str) -> Self {
        let problem = format!("Syntaur's guard `{guard}` crashed, so it checked nothing here.");
        Self::new(CRASHED, Verdict::Warn, problem, "`syntaur doctor` has the details to report.")
    }

    pub fn is_crash(&self) -> bool {
        self.rule == CRASHED
    }

    pub fn advisory(self) -> Self {
        Self { verdict: Verdict::Warn, is_advice: true, ..self }
    }

    /// Places the finding at byte `at` of the message's text.
    pub fn in_message(self, message: &Message, at: usize) -> Self {
        Self {
            line: Some(files::line_at(message.text.as_bytes(), at)),
            identity: message.text.clone(),
            ..self
        }
    }

    pub fn at(self, path: &Path) -> Self {
        Self { path: Some(path.to_owned()), ..self }
    }
}
