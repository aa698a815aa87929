//! Programs that write no file. What some of them print becomes another command's path or text.

use serde_json::Value;

use super::Writes::{Nothing, Prints};
use super::{Program, row};
use crate::effects::holes::{self, BELOW, SOME_NAME, UNKNOWN};
use crate::effects::sed;
use crate::shell::Shell;
use crate::shell::disk::Kind;
use crate::shell::flow::Status;
use crate::shell::options::Options;
use crate::shell::stream::Stream;
use crate::shell::words::braces;

const MAX_FILTERED_BYTES: usize = 4 << 10;
/// The options with which grep and its kin print the names of files.
pub const LISTING: &str = "-l -L --files --files-with-matches --files-without-match";

#[rustfmt::skip]
pub const TABLE: &[Program] = &[
    row("echo", "", Prints(echo), &[
        ("touch $(echo -n a) $(echo -e 'b\\nc')", "write a, write b, write c"),
    ]),
    row("print", "+ -u -f -v -C", Prints(print), &[
        ("print -rl -- a b | xargs touch", "write a, write b"),
    ]),
    row("printf", "+ -v", Prints(printf), &[
        (
            "printf -v f '%s-%02d' a 1; touch $f $(printf '%s\\n' b c)",
            "write a-01, write b, write c",
        ),
    ]),
    row("cat", "", Prints(cat), &[("touch $(cat a.txt)", "write one, write two")]),
    row("ls", "-I -w", Prints(ls), &[("cd ../old; rm $(ls)", "remove ../old/a.rs")]),
    row("grep egrep fgrep rg ag",
        "-e -f -m -A -B -C -g -t -T --include --exclude --exclude-dir --glob --type --regexp \
         --file --max-count --context --after-context --before-context",
        Prints(grep), &[
        ("grep -rl x ../old | xargs rm", "remove ../old/?"),
        ("rg -l -t rust x | xargs touch", "write ?"),
        ("ls ../old/* | grep a | xargs rm", "remove ../old/a.rs"),
    ]),
    row("head tail shuf", "-n -c --lines --bytes", Prints(pick), &[
        ("rm ../old/$(head -n 1 a.txt)", "remove ../old/*"),
    ]),
    row("cut", "-d -f -c -b --delimiter --fields --characters --bytes", Prints(cut), &[
        ("touch $(echo ../x:y | cut -d: -f1) $(echo ../y | cut -c4-)", "write ../x"),
    ]),
    row("tr", "", Prints(tr), &[("ls src | tr '\\n' '\\0' | xargs -0 touch", "write main.rs")]),
    row("pwd", "", Prints(pwd), &[("cd link; touch $(pwd -P)/../x", "write ../x")]),
    row("dirname", "", Prints(dirname), &[("touch $(dirname $PWD)/x", "write ../x")]),
    row("basename", "-s", Prints(basename), &[("touch $(basename ../old/a.rs .rs)", "write a")]),
    row("realpath readlink", "--relative-to", Prints(realpath), &[
        ("touch $(realpath link)/../x", "write ../x"),
    ]),
    row("seq", "-s -f", Prints(seq), &[("touch $(seq 2)", "write 1, write 2")]),
    row("jq", "--arg --argjson --indent", Prints(jq), &[
        ("touch $(jq -r '.dir // empty' dir.json)/x", "write ../old/x"),
    ]),
    row("date whoami hostname uname uuidgen id nproc", "-d -r", Prints(name), &[
        ("touch ../log-$(date +%F).txt", "write ../log-*.txt"),
    ]),
    row(
        "wc diff cmp comm paste join nl od xxd tac rev fold column file stat du df tree less more \
         which type printenv ps pgrep lsof sleep md5sum sha1sum sha256sum shasum strings zcat yes \
         expr bc kill jobs man hexdump md5 cksum sha512sum whereis whence where uptime free arch \
         getconf locale tput clear ss netstat dig nslookup ping bat eza tokei journalctl sw_vers \
         pbcopy pbpaste mdfind mdls otool vm_stat system_profiler",
        "", Nothing, &[("diff -u ../old/a.rs a.txt | wc -l", "")],
    ),
];

impl Shell<'_> {
    /// Gives the text of `files`, or standard input if there are none.
    pub(in crate::shell) fn input_from(&mut self, files: &[&str]) -> Stream {
        let mut text = if files.is_empty() { self.take_input() } else { Stream::default() };
        for file in files {
            text.append(if ["-", "/dev/stdin"].contains(file) {
                self.take_input()
            } else {
                self.disk.open(&self.absolute(file))
            });
        }
        text
    }

    fn print_lines(&mut self, lines: impl IntoIterator<Item = String>) {
        self.print(Stream::lines(&lines.into_iter().collect::<Vec<_>>()));
    }
}

/// Decodes backslash escapes. `\0` becomes a newline, because every list is kept as lines.
fn unescaped(text: &str) -> String {
    let mut letters = text.chars();
    let mut plain = String::new();
    while let Some(letter) = letters.next() {
        match (letter == '\\').then(|| letters.next()).flatten() {
            Some('n' | '0') => plain.push('\n'),
            Some('t') => plain.push('\t'),
            Some('r') => plain.push('\r'),
            Some(escaped @ ('\\' | '"')) => plain.push(escaped),
            other => plain.extend([letter].into_iter().chain(other)),
        }
    }
    plain
}

fn echo(shell: &mut Shell, options: &Options) {
    let is_flag = |arg: &&String| ["-n", "-e", "-E", "-ne", "-en"].contains(&arg.as_str());
    let (flags, words) = options.all.split_at(options.all.iter().take_while(is_flag).count());
    let (flags, text) = (flags.concat(), words.join(" "));
    let has_escapes = flags.contains('e') || shell.is_zsh() && !flags.contains('E');
    let text = if has_escapes { unescaped(&text) } else { text };
    shell.print(text + if flags.contains('n') { "" } else { "\n" });
    shell.status = Status::Ok;
}

fn print(shell: &mut Shell, options: &Options) {
    let text = options.operands.join(if options.has("-l -N") { "\n" } else { " " });
    let text = match text {
        _ if options.has("-f -C -P") => UNKNOWN.to_owned(),
        raw if options.has("-r -R") => raw,
        text => unescaped(&text),
    };
    match options.value("-v") {
        Some(variable) => shell.set(variable, &text),
        None if options.has("-u") => {}
        None => shell.print(text + if options.has("-n") { "" } else { "\n" }),
    }
    shell.status = Status::Ok;
}

fn printf(shell: &mut Shell, options: &Options) {
    // The text itself may start with a dash, so `-v` counts only as the first argument.
    let variable = options.value("-v").filter(|_| options.all[0] == "-v");
    let args: Vec<_> = match variable {
        Some(_) => options.operands.clone(),
        None => options.all.iter().map(String::as_str).skip_while(|arg| *arg == "--").collect(),
    };
    let Some((format, mut values)) = args.split_first() else { return };
    let format = unescaped(format);
    let mut text = String::new();
    // The format is used again for as long as it takes values and some are left.
    while shell.disk.budget.spend(1 + format.len() / 64) {
        let values_before = values.len();
        let mut rest = format.as_str();
        while let Some((literal, after)) = rest.split_once('%') {
            let end = after.find(|letter: char| letter.is_ascii_alphabetic() || letter == '%');
            let (directive, after) = after.split_at(end.map_or(after.len(), |at| at + 1));
            let value = if directive == "%" {
                "%"
            } else {
                values.split_off_first().copied().unwrap_or_default()
            };
            let width = directive
                .strip_prefix('0')
                .and_then(|rest| rest.strip_suffix('d')?.parse::<u8>().ok());
            text += literal;
            text += &match (directive, width) {
                ("s" | "d" | "q" | "%", _) => value.to_owned(),
                ("b", _) => unescaped(value),
                (_, Some(width)) => format!("{value:0>0$}", usize::from(width)),
                _ => UNKNOWN.to_owned(),
            };
            rest = after;
        }
        text += rest;
        if values.is_empty() || values.len() == values_before {
            break;
        }
    }
    match variable {
        Some(variable) => shell.set(variable, &text),
        None => shell.print(text),
    }
    shell.status = Status::Ok;
}

fn cat(shell: &mut Shell, options: &Options) {
    let text = shell.input_from(&options.operands);
    shell.print(if options.all.len() == options.operands.len() { text } else { UNKNOWN.into() });
}

fn ls(shell: &mut Shell, options: &Options) {
    let paths = if options.operands.is_empty() { &["."] } else { &options.operands[..] };
    if options.has("-l -R -s -i -F") {
        return shell.print(UNKNOWN);
    }
    let (shows_hidden, lists_dirs) = (options.has("-a -A"), !options.has("-d"));
    for path in paths {
        let (path, absolute) = ((*path).to_owned(), shell.absolute(path));
        shell.print(Stream::later(move |disk| match disk.kind(&absolute) {
            Some(Kind::Dir) if lists_dirs => {
                disk.list(&absolute).map_or(SOME_NAME.to_owned(), |entries| {
                    let shown =
                        entries.into_keys().filter(|name| shows_hidden || !name.starts_with('.'));
                    Stream::lines(&shown.collect::<Vec<_>>())
                })
            }
            Some(Kind::Missing) if !disk.is_disturbed => String::new(),
            _ => format!("{path}\n"),
        }));
    }
}

fn grep(shell: &mut Shell, options: &Options) {
    let paths = options.after(usize::from(!options.has("-e -f --regexp --files")));
    let pattern = options
        .value("-e --regexp")
        .or(options.operands.first().copied())
        .filter(|_| options.values("-e").count() < 2 && !options.has("-f -w -F -P -A -B -C -m"));
    let pattern = pattern
        .map(|pattern| if options.has("-x") { format!("^{pattern}$") } else { pattern.to_owned() });
    let is_extended = options.has("-E") || shell.program_name() != "grep";
    let ignores_case = options.has("-i");
    let inverts = options.has("-v");
    let filter = move |text: &str| {
        let is_decidable = holes::is_known(text) && text.len() <= MAX_FILTERED_BYTES;
        let regex =
            sed::regex(pattern.as_deref().filter(|_| is_decidable)?, is_extended, ignores_case)?;
        Some(Stream::lines(
            &text.lines().filter(|line| regex.is_match(line) != inverts).collect::<Vec<_>>(),
        ))
    };
    if options.has("-q --quiet") {
        let text = shell.input_from(paths).spelled(&shell.disk);
        let cost = 64 + text.len().min(MAX_FILTERED_BYTES);
        let kept = if shell.disk.budget.spend(cost) { filter(&text) } else { None };
        shell.status = kept.map(|kept| !kept.is_empty()).into();
        shell.print("");
    } else if options.has(LISTING) {
        let roots = if paths.is_empty() { &["."] } else { paths };
        let (dirs, files): (Vec<&str>, _) =
            roots.iter().partition(|path| shell.kind(path) == Some(Kind::Dir));
        let rest = if options.has("--include -g --glob") { holes::ANY } else { BELOW };
        shell.print_lines(dirs.iter().map(|dir| format!("{}/{rest}", dir.trim_end_matches('/'))));
        shell.print(Stream::some_lines(&Stream::lines(&files)));
    } else if options.has("-o -c -n -r -R --count") {
        shell.print(UNKNOWN);
    } else {
        let lines = shell.input_from(paths);
        shell.print(
            lines.through(move |text| filter(text).unwrap_or_else(|| Stream::some_lines(text))),
        );
    }
}

fn pick(shell: &mut Shell, options: &Options) {
    let lines = shell.input_from(&options.operands);
    let takes_first =
        shell.program_name() == "head" && ["-1", "-n1"].contains(&&*options.all.concat());
    if let Some(line) = lines.first_line.as_deref().filter(|_| takes_first) {
        return shell.print_lines([line.to_owned()]);
    }
    shell.print(if options.has("-c --bytes") { UNKNOWN.into() } else { lines.or_not() });
}

/// Only the first field is worked out.
fn cut(shell: &mut Shell, options: &Options) {
    let lines = shell.input_from(&options.operands);
    let Some(mark) = options.value("-d").filter(|_| options.value("-f") == Some("1")) else {
        return shell.print(UNKNOWN);
    };
    let mark = mark.to_owned();
    shell.print(lines.through(move |text| {
        let first = |line: &str| {
            line.split(&mark)
                .next()
                .filter(|field| holes::is_known(field))
                .unwrap_or(UNKNOWN)
                .to_owned()
        };
        Stream::lines(&text.lines().map(first).collect::<Vec<_>>())
    }));
}

fn tr(shell: &mut Shell, options: &Options) {
    let lines = shell.take_input();
    let only_separates = options.all.iter().all(|set| ["\\n", "\\0", " "].contains(&set.as_str()));
    shell.print(if only_separates { lines.reordered() } else { UNKNOWN.into() });
}

fn pwd(shell: &mut Shell, options: &Options) {
    let cwd = shell.scope.cwd.clone();
    shell.print_lines([if options.has("-P") { physical(shell, &cwd) } else { cwd }]);
}

fn physical(shell: &Shell, path: &str) -> String {
    let absolute = shell.absolute(path);
    shell.disk.resolve(&absolute).map_or(absolute, |path| path.to_string_lossy().into_owned())
}

fn dirname(shell: &mut Shell, options: &Options) {
    shell.print_lines(options.operands.iter().map(|path| holes::dir_name(path)));
}

fn basename(shell: &mut Shell, options: &Options) {
    let (paths, suffix) = match options.operands[..] {
        [_, suffix] if !options.has("-a -s") => (&options.operands[..1], suffix),
        _ => (&options.operands[..], options.value("-s").unwrap_or_default()),
    };
    let stem = |name: String| name.strip_suffix(suffix).map_or(name.clone(), str::to_owned);
    shell.print_lines(paths.iter().map(|path| stem(holes::base_name(path))));
}

fn realpath(shell: &mut Shell, options: &Options) {
    let is_resolved = shell.program_name() == "realpath" || options.has("-f -e -m");
    if !is_resolved || options.has("--relative-to -s") {
        return shell.print(UNKNOWN);
    }
    let paths: Vec<_> = options.operands.iter().map(|path| physical(shell, path)).collect();
    shell.print_lines(paths);
}

fn seq(shell: &mut Shell, options: &Options) {
    let numbers: Option<Vec<i32>> = options.all.iter().map(|arg| arg.parse().ok()).collect();
    let (from, step, to) = match numbers.as_deref() {
        Some(&[to]) => (1, 1, to),
        Some(&[from, to]) => (from, 1, to),
        Some(&[from, step, to]) => (from, step, to),
        _ => return shell.print(SOME_NAME),
    };
    shell.print(Stream::later(move |disk| {
        let numbers = braces::count(from, to, step, |number| number.to_string());
        disk.budget.spend(numbers.len());
        if (to >= from) == (step > 0) { Stream::lines(&numbers) } else { String::new() }
    }));
}

/// Only the reading of one field is worked out, as from context.json.
fn jq(shell: &mut Shell, options: &Options) {
    let filter = options.operands.first().filter(|_| options.has("-r -j --raw-output"));
    let field = filter.and_then(|filter| filter.split("//").next()).unwrap_or_default();
    let pointer = field.trim().replace('.', "/");
    let json = shell.input_from(options.after(1));
    shell.print(json.through(move |text| {
        let json: Value = serde_json::from_str(text).unwrap_or_default();
        json.pointer(&pointer).and_then(Value::as_str).unwrap_or(UNKNOWN).to_owned() + "\n"
    }));
}

fn name(shell: &mut Shell, options: &Options) {
    if shell.program_name() == "uname" && options.all.iter().all(|arg| arg == "-s") {
        return shell.print(if cfg!(target_os = "macos") { "Darwin\n" } else { "Linux\n" });
    }
    let has_slash = options.all.iter().any(|arg| arg.contains('/') || arg.contains("%D"));
    shell.print(format!("{}\n", if has_slash { UNKNOWN } else { SOME_NAME }));
}
