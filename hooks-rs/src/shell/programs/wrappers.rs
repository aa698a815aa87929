//! Programs that run another command.

use super::Writes::{By, Wraps};
use super::{Program, only_reads, picks_files, row};
use crate::effects::holes;
use crate::shell::command::assigned_name;
use crate::shell::flow::turns;
use crate::shell::options::Options;
use crate::shell::{Dialect, Shell};

#[rustfmt::skip]
pub const TABLE: &[Program] = &[
    row("sh bash zsh dash ksh", "+ -o -O --rcfile", By(sh), &[
        ("bash -euo pipefail -lc 'cd src; touch \"$1\"' _ x; touch y", "write src/x, write y"),
        ("sh <<E\ntouch x\nE\necho touch y | sh; sh script.sh", "write x, write y"),
        ("bash -n -c 'touch x'", ""),
    ]),
    row("env", "+ -u -C -P -S --unset --chdir --split-string", By(env), &[
        ("env -u A -C src B=x sh -c 'touch $B'", "write src/x"),
        ("env -S \"-C src A=1 touch 'a b'\" c", "write src/a b, write src/c"),
    ]),
    row("sudo doas", "+ -u -g -h -p -C -D -r -t --user --group --chdir", By(sudo), &[
        ("sudo -u me A=1 touch x", "write x"),
    ]),
    row("command", "+", By(command), &[("command -v rm x; command touch y", "write y")]),
    row("builtin exec nohup setsid caffeinate chronic unbuffer busybox", "+ -a", By(plain), &[
        ("builtin cd src; nohup touch x", "write src/x"),
    ]),
    row("nice ionice stdbuf watch",
        "+ -n -c -i -o -e --adjustment --interval --class --classdata --input --output --error",
        By(plain), &[
        ("nice -n 5 touch x", "write x"),
    ]),
    row("time strace", "+ -o -f? -e -s -p --output --format", By(logging), &[
        ("/usr/bin/time -o t touch x", "write t, write x"),
    ]),
    row("timeout taskset", "+ -s -k --signal --kill-after", By(after_one), &[
        ("timeout -k 1 9 touch x", "write x"),
    ]),
    row("flock", "+ -w -E --timeout --wait --conflict-exit-code", By(flock), &[
        ("flock -w 1 lock touch x; flock lock -c 'touch y'", "write x, write y"),
    ]),
    row("xargs",
        "+ -I -J -R -S -i? -n -L -l? -P -d -a -E -s --max-args --max-procs --delimiter --arg-file \
         --max-chars",
        By(xargs), &[
        ("echo a b | xargs touch", "write a, write b"),
        ("printf 'a b\\n' | xargs -I{} touch ../{}.bak", "write ../a b.bak"),
        ("ls src | xargs -n1 -I % sh -c 'touch \"$0\"' %", "write main.rs"),
        ("make list | xargs cp -t ../old", "write ../old/*"),
        ("true | xargs -r rm", ""),
        ("echo a b | xargs -J % cp % ../old", "write ../old/a, write ../old/b"),
        ("echo a | xargs -I % -R 1 -S 999 touch %.x", "write a.x"),
        ("ls ../old/* | xargs grep -lr x | xargs rm", "remove ../old/a.rs"),
    ]),
    row("npx bunx pnpx uvx", "+ -p --package --from --with", Wraps, &[
        ("uvx black src", "write src/?"),
    ]),
    row("rtk", "+", By(rtk), &[
        ("rtk git -C link add .; rtk err touch x", "write ../old/?, write x"),
    ]),
];

fn plain(shell: &mut Shell, options: &Options) {
    shell.execute(options.command_after(0));
}

fn after_one(shell: &mut Shell, options: &Options) {
    shell.execute(options.command_after(1));
}

fn logging(shell: &mut Shell, options: &Options) {
    shell.write_named(options, "-o --output");
    plain(shell, options);
}

fn command(shell: &mut Shell, options: &Options) {
    if !options.has("-v -V") {
        plain(shell, options);
    }
}

fn flock(shell: &mut Shell, options: &Options) {
    match options.command_after(1) {
        [flag, script] if flag == "-c" => shell.in_subshell(|shell| shell.evaluate(script)),
        command => shell.execute(command),
    }
}

fn env(shell: &mut Shell, options: &Options) {
    let (dir, rest) = (options.value("-C --chdir"), options.command_after(0));
    match options.value("-S --split-string").map(shlex::split) {
        None => with_assignments(shell, dir, rest),
        // Only env itself would expand a variable here.
        Some(Some(words)) if !words.iter().any(|word| word.contains("${")) => {
            let command = [&["env".to_owned()], &words[..], rest].concat();
            shell.in_dir(dir, |shell| shell.execute(&command));
        }
        Some(_) => shell.lose_sight(),
    }
}

fn sudo(shell: &mut Shell, options: &Options) {
    if !options.has("-l --list") {
        with_assignments(shell, options.value("-D --chdir"), options.command_after(0));
    }
}

fn with_assignments(shell: &mut Shell, dir: Option<&str>, args: &[String]) {
    let count = args.iter().take_while(|arg| assigned_name(arg).is_some() || *arg == "-").count();
    shell.in_dir(dir, |shell| {
        for (name, value) in args[..count].iter().filter_map(|arg| arg.split_once('=')) {
            shell.set(name, value);
            shell.export(name);
        }
        shell.execute(&args[count..]);
    });
}

/// Shortens the output of the program that it is given, and has a few verbs of its own.
fn rtk(shell: &mut Shell, options: &Options) {
    match options.operands.first().copied() {
        Some("proxy" | "err" | "test" | "summary") => after_one(shell, options),
        Some("read" | "gain") => {}
        _ => shell.run_tool(options),
    }
}

fn sh(shell: &mut Shell, options: &Options) {
    let dialect = Dialect::named(shell.program_name()).unwrap_or_default();
    let (script, arguments) = match options.command_after(0) {
        _ if options.has("-n") => return,
        [script, arguments @ ..] if options.has("-c") => (script.clone(), arguments.to_vec()),
        arguments if arguments.is_empty() || options.has("-s") => {
            let script = shell.take_input().spelled(&shell.disk);
            (script, [&["sh".to_owned()], arguments].concat())
        }
        _ => return shell.lose_sight(),
    };
    shell.in_subshell(|shell| {
        shell.scope.arguments = arguments.into();
        shell.start_shell(dialect);
        shell.as_process(|shell| shell.evaluate(&script));
    });
}

fn xargs(shell: &mut Shell, options: &Options) {
    let echo = ["echo".to_owned()];
    let command =
        Some(options.command_after(0)).filter(|command| !command.is_empty()).unwrap_or(&echo);
    let needs_items = ["echo", "dirname", "basename", "realpath"].contains(&&*command[0]);
    if only_reads(&command[0]) && !needs_items {
        let lists = picks_files(command);
        let picked = shell.take_input().or_not();
        return shell.print(if lists { picked } else { holes::UNKNOWN.into() });
    }
    let input = shell.input_from(options.value("-a --arg-file").as_slice()).text(&shell.disk);
    let placeholder =
        options.value("-I -i --replace").map(|mark| if mark.is_empty() { "{}" } else { mark });
    let by_line = placeholder.is_some() || options.has("-0 -d --null --delimiter");
    let items: Vec<String> = if by_line {
        input.lines().map(str::to_owned).collect()
    } else {
        shlex::split(&input)
            .unwrap_or_else(|| input.split_whitespace().map(str::to_owned).collect())
    };
    if let Some(placeholder) = placeholder {
        return shell.for_each_item(command, placeholder, items);
    }
    let at_once = options.value("-n -L --max-args").and_then(|count| count.parse().ok());
    // BSD's `-J` says where the items go, in place of the end.
    let mark = options.value("-J").and_then(|mark| command.iter().position(|arg| arg == mark));
    let (before, after) =
        mark.map_or((command, &[][..]), |at| (&command[..at], &command[at + 1..]));
    for batch in items.chunks(at_once.unwrap_or(usize::MAX).max(1)) {
        if shell.disk.budget.spend(command.len()) {
            shell.in_subshell(|shell| shell.execute(&[before, batch, after].concat()));
        }
    }
}

impl Shell<'_> {
    /// Runs `command` once for each item, which takes the place of `placeholder`.
    pub(super) fn for_each_item(
        &mut self,
        command: &[String],
        placeholder: &str,
        items: Vec<String>,
    ) {
        for item in turns(items) {
            let size =
                |arg: &String| 512 + arg.len() + arg.matches(placeholder).count() * item.len();
            if !self.disk.budget.spend_copying(command.iter().map(size).sum()) {
                return;
            }
            let argv: Vec<_> = command.iter().map(|arg| arg.replace(placeholder, &item)).collect();
            self.in_subshell(|shell| shell.execute(&argv));
        }
    }
}
