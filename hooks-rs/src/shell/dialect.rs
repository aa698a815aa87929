//! Which shell a host gives its agent.

use syntaur_core::hosts::Host;
use syntaur_core::sys::env::Env;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Dialect {
    #[default]
    Bash,
    Zsh,
}

impl Dialect {
    /// Hosts run the user's own shell. In place of one that they cannot use, such as fish, they run
    /// the system's.
    pub fn of(host: Host, env: &Env) -> Self {
        let chosen = env.var("CLAUDE_CODE_SHELL").filter(|_| host == Host::Claude);
        let named = chosen.and_then(Self::named).or_else(|| Self::named(env.var("SHELL")?));
        named.unwrap_or(if cfg!(target_os = "macos") { Self::Zsh } else { Self::Bash })
    }

    pub fn named(program: &str) -> Option<Self> {
        let name = program.rsplit('/').next()?;
        let known = [("zsh", Self::Zsh), ("bash", Self::Bash)];
        known.into_iter().find(|(start, _)| name.starts_with(start)).map(|(_, dialect)| dialect)
    }
}
