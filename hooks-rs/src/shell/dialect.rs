//! Which shell a host gives its agent.

use std::path::Path;

use syntaur_core::hosts::Host;
use syntaur_core::sys::env::Env;
use syntaur_core::sys::platform;

const ZSH: [&str; 3] = ["/bin/zsh", "/usr/bin/zsh", "/usr/local/bin/zsh"];

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Dialect {
    #[default]
    Bash,
    Zsh,
}

impl Dialect {
    /// In place of a shell that it cannot use, such as fish, a host runs the system's. Claude Code
    /// prefers any zsh that is installed.
    pub fn of(host: Host, env: &Env) -> Self {
        let in_variable = |name| Self::named(env.var(name)?);
        let chosen = match host {
            Host::Claude => in_variable("CLAUDE_CODE_SHELL")
                .or_else(|| in_variable("SHELL"))
                .or_else(|| ZSH.iter().any(|path| Path::new(path).exists()).then_some(Self::Zsh)),
            Host::Codex if let Some(shell) = platform::login_shell() => Self::named(&shell),
            _ => in_variable("SHELL"),
        };
        chosen.unwrap_or(if cfg!(target_os = "macos") { Self::Zsh } else { Self::Bash })
    }

    pub fn named(program: &str) -> Option<Self> {
        let name = program.rsplit('/').next()?;
        let known = [("zsh", Self::Zsh), ("bash", Self::Bash)];
        known.into_iter().find(|(start, _)| name.starts_with(start)).map(|(_, dialect)| dialect)
    }
}
