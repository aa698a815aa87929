//! Subcommands that the user's configuration defines.

use std::path::PathBuf;

use syntaur_core::sys::git;

use super::Git;
use crate::effects::holes;
use crate::shell::budget::PER_PROCESS;

impl Git<'_, '_, '_> {
    pub(super) fn run_alias(&mut self, name: &str, args: &[String]) {
        let given = self.global.values("-c").find_map(|setting| {
            Some(setting.strip_prefix("alias.")?.strip_prefix(name)?.strip_prefix('=')?.to_owned())
        });
        let Some(alias) = given.or_else(|| self.configured_alias(name)) else {
            return self.shell.lose_sight();
        };
        let words: Vec<String> = match alias.strip_prefix('!') {
            Some(script) => {
                ["sh".into(), "-c".into(), format!("{script} \"$@\""), "git".into()].into()
            }
            None => ["git".to_owned()]
                .into_iter()
                .chain(shlex::split(&alias).unwrap_or_default())
                .collect(),
        };
        self.shell.execute(&[&words, args].concat());
    }

    fn configured_alias(&mut self, name: &str) -> Option<String> {
        let dir = self.top().unwrap_or_else(|| "/".into());
        let budget = &self.shell.disk.budget;
        let look_up = |(dir, name): &(PathBuf, String)| {
            let is_asked = holes::is_known(name) && budget.spend(PER_PROCESS);
            is_asked.then(|| git::setting(dir, &format!("alias.{name}"), None))?
        };
        self.shell.git_aliases.entry((dir, name.to_owned())).or_insert_with_key(look_up).clone()
    }
}
