//! One thing that a guard objects to.

use std::path::{Path, PathBuf};

use syntaur_core::sessions::journal::Verdict;

#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
pub struct Finding {
    pub guard: &'static str,
    pub rule: String,
    pub verdict: Verdict,
    /// What is wrong, naming the path.
    pub problem: String,
    /// What to do instead.
    pub advice: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub path: Option<PathBuf>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub line: Option<usize>,
    /// Warnings of one rule with the same identity are given once in a session.
    #[serde(skip)]
    pub identity: String,
}

impl Finding {
    pub fn new(
        rule: &str,
        verdict: Verdict,
        problem: impl Into<String>,
        advice: impl Into<String>,
    ) -> Self {
        let (rule, problem, advice): (_, String, _) =
            (rule.to_owned(), problem.into(), advice.into());
        Self {
            guard: "",
            rule,
            verdict,
            identity: problem.clone(),
            problem,
            advice,
            path: None,
            line: None,
        }
    }

    pub fn at(self, path: &Path) -> Self {
        Self { path: Some(path.to_owned()), ..self }
    }
}
