//! What programs write. To teach the hook another, add a row to one of the tables.

mod archives;
mod copying;
mod editors;
mod files;
mod find;
mod formatters;
mod git;
mod printers;
mod wrappers;

use super::Shell;
use super::flow::Status;
use super::options::Options;
use crate::effects::{Change, Run, holes};

/// Commands, each with the effects that it has in the tree of `shell::tests`.
type Examples = &'static [(&'static str, &'static str)];

pub struct Program {
    /// The program's names, separated by spaces.
    pub names: &'static str,
    /// The options that take a value; see [`Options::parse`].
    valued: &'static str,
    writes: Writes,
    #[cfg(test)]
    pub examples: Examples,
}

#[derive(Clone, Copy)]
enum Writes {
    /// The program writes nothing, and what it prints is of no interest.
    Nothing,
    /// The program writes nothing, and the function says what it prints.
    Prints(fn(&mut Shell, &Options)),
    /// The program writes the files that these options name.
    Named(&'static str),
    /// The program rewrites its operands, folders included.
    Rewrites(When),
    /// The function says what the program does.
    By(fn(&mut Shell, &Options)),
}

#[derive(Clone, Copy)]
enum When {
    With(&'static str),
    Without(&'static str),
}

const fn row(
    names: &'static str,
    valued: &'static str,
    writes: Writes,
    examples: Examples,
) -> Program {
    assert!(!examples.is_empty(), "every row has examples");
    Program {
        names,
        valued,
        writes,
        #[cfg(test)]
        examples,
    }
}

impl Program {
    fn is_named(&self, name: &str) -> bool {
        self.names.contains(name) && self.names.split(' ').any(|known| known == name)
    }
}

pub fn all() -> impl Iterator<Item = &'static Program> {
    [
        printers::TABLE,
        git::TABLE,
        files::TABLE,
        copying::TABLE,
        editors::TABLE,
        find::TABLE,
        wrappers::TABLE,
        archives::TABLE,
        formatters::TABLE,
    ]
    .into_iter()
    .flatten()
}

/// Gives the name by which the tables know the program that `command` calls.
fn name_of(command: &str) -> &str {
    let name = command.rsplit('/').next().unwrap_or(command);
    // A version may follow, as in `npx prettier@3`.
    let name = name.split_once('@').map_or(name, |(name, _)| name);
    ["python", "mkfs"].into_iter().find(|family| name.starts_with(family)).unwrap_or(name)
}

fn find(command: &str) -> Option<&'static Program> {
    let name = name_of(command);
    // A script of the project's own may share a name with a tool.
    let is_own_script = command.contains('/') && !command.contains("bin/");
    all().find(|program| program.is_named(name)).filter(|_| !is_own_script)
}

fn only_reads(command: &str) -> bool {
    find(command)
        .is_some_and(|program| matches!(program.writes, Writes::Nothing | Writes::Prints(_)))
}

impl Shell<'_> {
    pub(super) fn program(&mut self, command: &str, args: &[String]) {
        self.status = Status::Unknown;
        let dir = holes::is_known(&self.scope.cwd).then(|| self.scope.cwd.clone().into());
        if !holes::is_known(name_of(command))
            || !self.disk.budget.spend_copying(args.iter().map(String::len).sum())
        {
            return self.lose_sight();
        }
        self.effects.runs.push(Run {
            program: name_of(command).to_owned(),
            args: args.to_vec(),
            dir,
        });
        let Some(program) = find(command) else { return self.lose_sight() };
        let options = Options::parse(args, program.valued);
        let printed = self.output.len();
        match program.writes {
            _ if options.has("--help") || args == ["--version"] => {}
            Writes::Nothing => {}
            Writes::Prints(run) => return run(self, &options),
            Writes::By(run) => run(self, &options),
            Writes::Named(names) => self.write_named(&options, names),
            Writes::Rewrites(when) => self.rewrite(&options, when),
        }
        if self.output.len() == printed {
            self.print(holes::UNKNOWN);
        }
    }

    /// Gives the name of the program that has just been called, for a row that several share.
    fn program_name(&self) -> &str {
        self.effects.runs.last().map_or("", |run| &run.program)
    }

    fn write_named(&mut self, options: &Options, names: &str) {
        options.values(names).filter(|path| *path != "-").for_each(|path| self.write(path));
    }

    fn rewrite(&mut self, options: &Options, when: When) {
        let rewrites = match when {
            When::With(names) => options.has(names) && !options.has("--diff --dry-run"),
            When::Without(names) => !options.has(names),
        };
        if !rewrites {
            return;
        }
        // With no operand the tool takes its files from its own settings.
        self.effects.unchecked |= options.operands.is_empty();
        for operand in options.operands.iter().filter(|operand| **operand != "-") {
            // A missing path may be a glob that was quoted for the tool, or Go's `./...`.
            let is_pattern = self.kind(operand) == Some(super::disk::Kind::Missing);
            let path = match operand.find(['*', '{']).or(operand.find("...")).filter(|_| is_pattern)
            {
                Some(at) => operand[..at].rsplit_once('/').map_or(".", |(dir, _)| dir),
                None => operand,
            };
            self.write_within(path, Change::Unknown);
        }
    }
}
