//! What programs write. To teach the hook another, add a row to one of the tables.

mod archives;
mod copying;
mod disks;
mod editors;
mod files;
mod find;
mod formatters;
mod git;
mod printers;
mod services;
mod toolchains;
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
    /// The program writes nothing, but goes through the project around it.
    Inspects,
    /// The program writes nothing, and the function says what it prints.
    Prints(fn(&mut Shell, &Options)),
    /// The program writes the files that these options name.
    Named(&'static str),
    /// The program rewrites its operands, folders included.
    Rewrites(When),
    /// The function says what the program does.
    By(fn(&mut Shell, &Options)),
    /// The program runs the project's own code, and writes the files that these options name.
    Runs(&'static str),
    /// The program runs the one that its operands name.
    Wraps,
    /// The first operand picks a row, in which `*` stands for any other. With no row, the call is
    /// unchecked. The program's options start with `+`.
    Verbs(&'static [(&'static str, Writes)]),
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
        toolchains::TABLE,
        services::TABLE,
        disks::TABLE,
    ]
    .into_iter()
    .flatten()
}

/// The GNU tools that Homebrew installs with a `g` in front. `gcp` differs from a Mac's `cp`, and
/// so has a row.
const PREFIXED: &str = "sed awk find xargs grep tar patch mv rm ln install mkdir rmdir unlink \
    touch tee chmod chown chgrp truncate shred dd mktemp split csplit sort uniq cat ls head tail \
    shuf cut tr echo printf pwd dirname basename realpath readlink seq date stat du df wc tac env \
    nice nohup stdbuf timeout time sleep base64 md5sum sha256sum";

/// Gives the name by which the tables know the program that `command` calls.
fn name_of(command: &str) -> &str {
    let name = command.rsplit('/').next().unwrap_or(command);
    // A version may follow, as in `npx prettier@3`.
    let name = name.split_once('@').map_or(name, |(name, _)| name);
    let is_prefixed = |tool: &&str| PREFIXED.split(' ').any(|known| known == *tool);
    let name = name.strip_prefix('g').filter(is_prefixed).unwrap_or(name);
    ["python", "mkfs", "newfs"].into_iter().find(|family| name.starts_with(family)).unwrap_or(name)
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

/// Whether `command` prints the names of some of the files that it is given, as `grep -l` does.
fn picks_files(command: &[String]) -> bool {
    let Some((name, args)) = command.split_first() else { return false };
    find(name).is_some_and(|program| {
        program.is_named("grep") && Options::parse(args, program.valued).has(printers::LISTING)
    })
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
            uses_folder: false,
        });
        let (runs, unseen, printed) = (self.effects.runs.len(), self.unseen, self.output.len());
        let program = find(command);
        match program {
            Some(program) if args != ["--version"] => {
                self.apply(program.writes, program.valued, &Options::parse(args, program.valued));
            }
            Some(_) => {}
            None => self.lose_sight(),
        }
        // A wrapper leaves this to the programs that it starts, which may run elsewhere.
        if self.unseen > unseen && self.effects.runs.len() == runs {
            self.note_use_of_folder();
        }
        let prints = program.is_some_and(|program| matches!(program.writes, Writes::Prints(_)));
        let is_about_itself = || args.iter().any(|arg| arg == "--help" || arg == "--version");
        if self.output.len() == printed && (!prints || is_about_itself()) {
            self.print(holes::UNKNOWN);
        }
    }

    fn apply(&mut self, writes: Writes, valued: &str, options: &Options) {
        // After a script or a module has been named, `--help` is for that.
        let asks_for_help = options.has("--help")
            && (!valued.starts_with('+') || options.all.first().is_some_and(|it| it == "--help"));
        match writes {
            Writes::Runs(names) => {
                self.lose_sight();
                let dir = toolchains::chosen_dir(options).filter(|_| options.has("-C"));
                self.in_dir(dir, |shell| shell.write_named(options, names));
            }
            _ if asks_for_help => {}
            Writes::Nothing => {}
            Writes::Inspects => self.note_use_of_folder(),
            Writes::Prints(run) | Writes::By(run) => run(self, options),
            Writes::Named(names) => self.write_named(options, names),
            Writes::Rewrites(when) => self.rewrite(options, when),
            Writes::Wraps => self.run_tool(options),
            Writes::Verbs(rows) => self.subcommand(rows, valued, options),
        }
    }

    fn subcommand(&mut self, rows: &[(&str, Writes)], valued: &str, options: &Options) {
        let row = |verb: &str| {
            rows.iter().find(|(verbs, _)| verbs.split(' ').any(|it| it == verb)).map(|row| row.1)
        };
        match options.operands.first().and_then(|verb| row(verb)) {
            Some(writes @ (Writes::Verbs(_) | Writes::Wraps)) => {
                self.apply(writes, valued, &options.of_subcommand(valued));
            }
            Some(writes) => {
                let valued = valued.trim_start_matches('+');
                self.apply(writes, valued, &options.of_subcommand(valued));
            }
            None if matches!(options.all, [only] if ["-v", "-h"].contains(&&**only)) => {}
            None => match row("*") {
                Some(writes) => self.apply(writes, valued, options),
                None => self.lose_sight(),
            },
        }
    }

    /// Runs the program that the operands name. A builtin's name, such as `test`, means a script.
    fn run_tool(&mut self, options: &Options) {
        let Some((name, args)) = options.command_after(0).split_first() else {
            return self.lose_sight();
        };
        self.in_dir(toolchains::chosen_dir(options), |shell| {
            shell.nested(|shell| shell.program(name, args));
        });
    }

    /// Notes that the program that has just been called works on the files around it.
    fn note_use_of_folder(&mut self) {
        if let Some(run) = self.effects.runs.last_mut() {
            run.uses_folder = true;
        }
    }

    /// Whether the system's own tools are BSD's, as on a Mac.
    fn has_bsd_tools(&self) -> bool {
        self.text_of("OSTYPE").is_some_and(|system| system.starts_with("darwin"))
    }

    /// Gives the name of the program that has just been called, for a row that several share.
    fn program_name(&self) -> &str {
        self.effects.runs.last().map_or("", |run| &run.program)
    }

    fn write_named(&mut self, options: &Options, names: &str) {
        options.values(names).filter(|path| *path != "-").for_each(|path| self.write(path));
    }

    fn rewrite(&mut self, options: &Options, when: When) {
        self.note_use_of_folder();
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
