//! Programs that edit files in place, and interpreters that are handed their script.

use super::Writes::By;
use super::{Program, row};
use crate::effects::{Change, Extent, Operation, holes, patch, sed};
use crate::language::Language;
use crate::shell::Shell;
use crate::shell::disk::{Entry, Kind};
use crate::shell::options::Options;
use crate::shell::stream::Stream;
use crate::shell::targets::Link;

#[rustfmt::skip]
pub const TABLE: &[Program] = &[
    row("sed", "-e -f -l -i? -I? --expression --file --line-length", By(sed), &[
        ("sed -ni.bak -e 's|../old|x|' a.txt", "write a.txt.bak, write a.txt"),
        ("sed -i '' s/a/b/ a.txt; gsed -i d src/main.rs", "write a.txt, write src/main.rs"),
        ("sed -i .bak '/a/d' a.txt", "write a.txt.bak, write a.txt"),
        ("sed -E -I .original -e /a/d a.txt", "write a.txt.original, write a.txt"),
        ("sed -e /a/d -i '~' a.txt", "write a.txt~, write a.txt"),
        ("touch .env; sed -e /a/d -i .env a.txt", "write .env, write a.txt"),
        (
            "sed -i --follow-symlinks s/a/b/ file-link; sed -i s/a/b/ file-link",
            "write ../old/a.rs, write file-link",
        ),
        ("sed 's/a/new /' ../old/a.rs", ""),
        ("sed -n -e '1,/a/w ../x' -e 's/a/b/gw y' a.txt", "write ../x, write y"),
    ]),
    row("awk mawk", "-f -v -F -i -e --include", By(awk), &[
        ("awk -i inplace -v n=1 '{ print }' a.txt", "write a.txt"),
        ("awk '$1 > 3 { print $1 > \"../x\" }' a.txt", "write ../x"),
        ("awk '$1 > \"b\" { print ($1 > \"c\") }' a.txt", ""),
    ]),
    row("perl", "+ -e -E -i? -I -M? -m? -F? -C? -x?", By(perl), &[
        ("perl -0pi -e 's/a/b/' a.txt", "write a.txt"),
        ("perl -Mstrict -ne 'print' ../old/a.rs", ""),
        (
            "perl -e 'open(my $f, \">>\", \"$ENV{HOME}/x\") or die; unlink \"y\"'",
            "write ../x, remove y",
        ),
        ("perl -e 'open F, \">../x\"; open G, \"<../y\"'", "write ../x"),
    ]),
    row("ruby", "+ -e -i? -I -r -F?", By(ruby), &[
        ("ruby -i -pe 'gsub(/a/, \"b\")' a.txt", "write a.txt"),
        ("ruby -e 'd = \"..\"; File.write \"#{d}/x\", File.read(\"y\")'", "write ../x"),
        ("ruby -rfileutils -e 'FileUtils.rm_rf(File.expand_path(\"~/old\"))'", "remove ../old/**"),
    ]),
    row("python pypy3", "+ -c -m -W -X", By(python), &[
        ("python3 -c \"open('x', mode='a'); open('../y').read().replace('a', 'b')\"", "write x"),
        (
            "python3.12 - a.txt <<E\nimport sys, pathlib\np = pathlib.Path.home() / sys.argv[1]\n\
             p.write_text('x')\nE",
            "write ../a.txt",
        ),
        (
            "python -c 'import os; d = \"..\"; os.makedirs(os.path.join(d, f\"{d}x\")); \
             [1].remove(\"y\")'",
            "write ../..x",
        ),
        ("python -c 'p = \"../x\"\ndef save(p): open(p, \"w\")\n# open(\"../y\", \"w\")'", ""),
        ("python -c 'import subprocess as s; s.run([\"touch\", \"x\"], cwd=\"..\")'", "write ../x"),
        (
            "python -c 'for f in [\"a\", \"../b\"]: Path(f).touch(); open(1, \"w\")'",
            "write a, write ../b",
        ),
        ("python -c 'Path(\"~/x\").expanduser().open(\"a\")'", "write ../x"),
        (
            "python - <<E\np = '../x'\nsrc, dst = p, 'a'\n\
             def save(text: str, p):\n    dst = '../y'\n    open(p, 'w')\nsave('', dst)\n\
             for f in Path('src').glob('*.rs'):\n    f.unlink()\nE",
            "write a, remove src/?",
        ),
        ("python -m black src", "write src/?"),
    ]),
    row("node tsx", "+ -e -p -r --eval --print --require --input-type", By(node), &[
        (
            "node -e 'const p = path.join(os.homedir(), `x`); fs.writeFileSync(p, \"\")'",
            "write ../x",
        ),
        (
            "node -e 'require(\"fs\").rmSync(\"src\", { recursive: true }) // fs.rmSync(\"/\")'",
            "remove src/**",
        ),
        ("node -p 'fs.readFileSync(\"../x\").toString().replace(/\"/g, \"\")'", ""),
    ]),
    row("sort",
        "-o -k -t -T -S --output --key --field-separator --buffer-size --temporary-directory \
         --parallel",
        By(sort), &[
        ("sort -uo x ../old/a.rs", "write x"),
    ]),
    row("uniq json.tool", "-f -s -w --skip-fields --skip-chars --check-chars --indent", By(uniq), &[
        ("uniq -f 1 a.txt x", "write x"),
    ]),
    row("yq", "-o -p -I", By(yq), &[("yq -i '.a = 1' a.txt", "write a.txt"), ("yq .a ../x", "")]),
    row("sd", "-f -n", By(sd), &[("sd a b a.txt", "write a.txt")]),
    row("ed ex", "-p -c --prompt --cmd", By(ed), &[
        ("printf '1d\\nw\\n' | ed -s a.txt", "write a.txt"),
        ("echo ,p | ed a.txt", ""),
    ]),
    row("patch",
        "-p -d -i -o -r -F -B -z --directory --input --output -D -V -Y -g --strip --fuzz --prefix \
         --suffix --reject-file --ifdef --version-control",
        By(unix_patch), &[
        ("patch -d ../old -p1 < fix", "write ../old/?"),
        ("patch --strip 1 --fuzz 3 ../old/a.rs fix", "write ../old/a.rs"),
        ("patch a.txt ../fix; patch --dry-run -d .. < fix", "write a.txt"),
    ]),
    row("apply_patch applypatch", "", By(apply_patch), &[
        (
            "cd src && apply_patch <<'E'\n*** Begin Patch\n*** Delete File: main.rs\n\
             *** End Patch\nE",
            "remove src/main.rs",
        ),
    ]),
];

/// Edits `files` in place, and keeps a backup of each if there is a `suffix`. Such an editor mostly
/// puts a new file in place of a link, rather than following it.
fn replace(shell: &mut Shell, files: &[&str], suffix: &str, change: &Change, link: Link) {
    for file in files {
        if shell.kind(file) == Some(Kind::Dir) {
            continue;
        }
        if !suffix.is_empty() {
            shell.write(&format!("{file}{suffix}"));
        }
        shell.write_entry(file, change.clone(), link, Entry::File(holes::UNKNOWN.into()));
    }
}

/// Finds the suffix for backups where it is an argument of its own, as BSD's sed takes it. No
/// script looks like one, and a file that does is told by being there.
fn detached_suffix<'a>(shell: &Shell, options: &Options<'a>) -> Option<&'a str> {
    let first = *options.operands.first()?;
    let is_flag = |arg: &str| arg.starts_with('-') && arg.ends_with(['i', 'I']);
    let follows_flag = options.all.windows(2).any(|pair| is_flag(&pair[0]) && pair[1] == first);
    let is_suffix = first.starts_with(['.', '~', '_']) && !first.contains('/')
        || ["bak", "backup", "orig", "old", "tmp"].contains(&first);
    let is_file = || {
        options.operands.len() == 1
            || options.has("-e -f --expression --file") && shell.kind(first) != Some(Kind::Missing)
    };
    (follows_flag && (first.is_empty() || is_suffix && !is_file())).then_some(first)
}

fn sed(shell: &mut Shell, options: &Options) {
    let attached = options.value("-i -I --in-place");
    let detached =
        attached.filter(|it| it.is_empty()).and_then(|_| detached_suffix(shell, options));
    let suffix = detached.or(attached);
    let operands = options.after(usize::from(detached.is_some()));
    let (script, files) = match operands.split_first() {
        Some((script, files)) if !options.has("-e -f --expression --file") => {
            ((*script).to_owned(), files)
        }
        _ => (options.values("-e --expression").collect::<Vec<_>>().join("\n"), operands),
    };
    let is_extended = options.has("-E -r --regexp-extended");
    if shell.disk.budget.spend(script.len()) {
        for file in sed::saved_to(&script, is_extended) {
            shell.write(&file);
        }
    }
    let Some(suffix) = suffix else { return };
    let change = if options.has("-n -z -f --quiet --file")
        || !shell.disk.budget.spend_copying(script.len() * files.len())
    {
        Change::Unknown
    } else {
        Change::Sed { script, is_extended }
    };
    let link = if options.has("--follow-symlinks") { Link::Followed } else { Link::Replaced };
    replace(shell, files, suffix, &change, link);
}

fn awk(shell: &mut Shell, options: &Options) {
    let is_inline = !options.has("-f -e");
    if let Some(script) = options.operands.first().filter(|_| is_inline) {
        shell.read_awk(script, &options.values("-v").collect::<Vec<_>>());
    }
    if options.values("-i --include").any(|library| library.starts_with("inplace")) {
        let operands = options.after(usize::from(is_inline)).iter().copied();
        let files: Vec<_> = operands.filter(|operand| !operand.contains('=')).collect();
        replace(shell, &files, "", &Change::Unknown, Link::Replaced);
    }
}

fn perl(shell: &mut Shell, options: &Options) {
    line_editor(shell, options, Language::Perl);
}

fn ruby(shell: &mut Shell, options: &Options) {
    line_editor(shell, options, Language::Ruby);
}

fn line_editor(shell: &mut Shell, options: &Options, language: Language) {
    // A filter is mostly patterns, which would be misread as code.
    if options.has("-n -p -c") {
        shell.lose_sight();
    } else {
        interpret(shell, options, "-e -E", language);
    }
    if let Some(suffix) = options.value("-i") {
        let files = options.after(usize::from(!options.has("-e -E")));
        // A plain substitution reads the same to `sed -E`.
        let script = options.value("-e -E").filter(|script| {
            language == Language::Perl && script.starts_with('s') && !script.contains('@')
        });
        let script = script
            .filter(|_| options.has("-p") && !options.has("-0"))
            .map(|script| script.replace("$1", "\\1").replace("$2", "\\2"));
        let change =
            script.map_or(Change::Unknown, |script| Change::Sed { script, is_extended: true });
        replace(shell, files, suffix, &change, Link::Replaced);
    }
}

fn python(shell: &mut Shell, options: &Options) {
    match options.all.iter().position(|arg| arg == "-m").filter(|_| options.has("-m")) {
        Some(at) => shell.run_tool(&Options::parse(&options.all[at + 1..], "+")),
        None if options.all == ["-V"] => {}
        None => interpret(shell, options, "-c", Language::Python),
    }
}

pub fn node(shell: &mut Shell, options: &Options) {
    if !options.has("-c --check") && options.all != ["-v"] {
        interpret(shell, options, "-e -p --eval --print", Language::JavaScript);
    }
}

fn interpret(shell: &mut Shell, options: &Options, inline: &str, language: Language) {
    let (script, arguments) = if options.has(inline) {
        (options.values(inline).collect::<Vec<_>>().join("\n"), options.after(0))
    } else if options.operands.first().is_none_or(|script| *script == "-") {
        (shell.take_input().spelled(&shell.disk), options.after(1))
    } else {
        return shell.lose_sight();
    };
    if language != Language::Python || !shell.python_only_reads(&script) {
        // Only the script's plainest writes are seen.
        shell.lose_sight();
        shell.read_inline(language, &script, arguments);
    }
}

fn sort(shell: &mut Shell, options: &Options) {
    shell.write_named(options, "-o --output");
    let lines = shell.input_from(options.after(0));
    shell.print(lines.reordered());
}

fn uniq(shell: &mut Shell, options: &Options) {
    match options.operands[..] {
        [_, output] => shell.write(output),
        [] if options.all.is_empty() => {
            let lines = shell.take_input();
            shell.print(lines.reordered());
        }
        _ => {}
    }
}

fn yq(shell: &mut Shell, options: &Options) {
    if options.has("-i --inplace --in-place") {
        let verb = options.operands.first().is_some_and(|first| ["e", "eval"].contains(first));
        options.after(1 + usize::from(verb)).iter().for_each(|file| shell.write(file));
    }
}

fn sd(shell: &mut Shell, options: &Options) {
    if !options.has("-p --preview") {
        options.after(2).iter().for_each(|file| shell.write(file));
    }
}

fn ed(shell: &mut Shell, options: &Options) {
    let script = shell.read_input();
    let mut commands = script.lines().chain(options.values("-c").flat_map(|line| line.split('|')));
    if commands.any(|command| ["w", "wq", "x"].contains(&command.trim())) {
        options.operands.iter().for_each(|file| shell.write(file));
    }
}

fn unix_patch(shell: &mut Shell, options: &Options) {
    if options.has("--dry-run -C") {
        return;
    }
    shell.in_dir(options.value("-d --directory"), |shell| {
        match options.value("-o --output").or(options.operands.first().copied()) {
            Some("-") => {}
            Some(file) => shell.write(file),
            None => {
                let diff = shell.input_from(options.value("-i --input").as_slice());
                let strip = options.value("-p --strip").and_then(|strip| strip.parse().ok());
                if let Some(strip) = strip
                    && !options.has("-R")
                {
                    shell.apply_diff(&diff, strip);
                }
                shell.write_within(".", Change::Unknown);
            }
        }
    });
}

impl Shell<'_> {
    /// Records the changes of a unified diff, as far as the command spells it out.
    pub(super) fn apply_diff(&mut self, diff: &Stream, strip: usize) {
        let diff = diff.spelled(&self.disk);
        for section in diff.split("\n+++ ").skip(1) {
            let (header, body) = section.split_once('\n').unwrap_or((section, ""));
            let named = header.split('\t').next().filter(|path| *path != "/dev/null");
            let Some(path) = named.and_then(|path| path.splitn(strip + 1, '/').nth(strip)) else {
                continue;
            };
            let lines = body
                .lines()
                .filter(|line| line.starts_with([' ', '+', '-', '@']) && !line.starts_with("--- "));
            let hunks = lines
                .flat_map(|line| [if line.starts_with('@') { "@@" } else { line }, "\n"])
                .collect();
            self.write_text(path, Change::Hunks { hunks, moved_from: None }, holes::UNKNOWN.into());
        }
    }
}

fn apply_patch(shell: &mut Shell, options: &Options) {
    let text =
        options.all.first().map_or_else(|| shell.take_input(), Stream::from).text(&shell.disk);
    shell.effects.unchecked |= !holes::is_known(&text);
    shell.disk.is_disturbed = true;
    for (operation, path) in
        patch::operations(shell.scope.cwd.as_ref(), &text, patch::Dialect::Codex)
    {
        let link = if operation == Operation::Remove { Link::Replaced } else { Link::Followed };
        shell.record(operation, Extent::Entry, &path.to_string_lossy(), link);
    }
}
