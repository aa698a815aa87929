//! The calls that write, each as the shell command that does the same.

use super::{Argument, Mode, Script, Value};
use crate::effects::holes::UNKNOWN;
use crate::language::Language;

/// Rows of names and the command that they stand for. A name that starts with a dot is a method of
/// anything; one with no dot may stand alone too. In a command, `0` is the method's receiver and
/// `1` the first argument. Our own `open` writes if its mode says so, and `put` writes a text.
type Calls = &'static [(&'static str, &'static str)];

const PYTHON: Calls = &[
    ("open io.open codecs.open gzip.open ZipFile tarfile.open", "open 1 2"),
    (".open", "open 0 1"),
    (".write_text .write_bytes", "put 0 1"),
    (".to_csv .to_json .to_parquet .savefig", "put 1"),
    ("os.remove os.unlink os.rmdir", "unlink 1"),
    ("os.mkdir makedirs", "mkdir 1"),
    ("os.rename os.replace shutil.move", "mv 1 2"),
    ("os.symlink", "ln -s 1 2"),
    ("os.chmod os.utime os.truncate", "touch 1"),
    ("shutil.copy copy2 copyfile", "cp 1 2"),
    ("copytree", "cp -rT 1 2"),
    ("rmtree", "rm -r 1"),
    ("chdir", "cd 1"),
    ("os.system .run .call .check_call .check_output Popen", "run 1"),
    (".touch .chmod", "touch 0"),
    (".mkdir", "mkdir 0"),
    (".unlink .rmdir", "unlink 0"),
    (".rename", "mv 0 1"),
    (".symlink_to", "ln -s 1 0"),
];

const JAVASCRIPT: Calls = &[
    ("writeFile writeFileSync outputFileSync Bun.write writeTextFile", "put 1 2"),
    ("appendFile appendFileSync createWriteStream truncateSync", "put 1"),
    ("openSync fs.open", "open 1 2"),
    ("mkdir mkdirSync", "mkdir 1"),
    ("rm rmSync rmdirSync removeSync", "rm -r 1"),
    ("unlink unlinkSync", "unlink 1"),
    ("fs.rename promises.rename renameSync", "mv -T 1 2"),
    ("copyFile copyFileSync fs.cp cpSync", "cp -rT 1 2"),
    ("symlink symlinkSync", "ln -sT 1 2"),
    ("chmodSync utimesSync", "touch 1"),
    ("process.chdir", "cd 1"),
    ("execSync", "run 1"),
];

const RUBY: Calls = &[
    ("File.write IO.write File.binwrite", "put 1"),
    ("File.open File.new open", "open 1 2"),
    ("File.delete File.unlink FileUtils.rm FileUtils.rm_f Dir.rmdir", "unlink 1"),
    ("FileUtils.rm_rf FileUtils.rm_r FileUtils.remove_dir", "rm -r 1"),
    ("Dir.mkdir FileUtils.mkdir FileUtils.mkdir_p", "mkdir 1"),
    ("FileUtils.touch", "touch 1"),
    ("FileUtils.cp FileUtils.copy FileUtils.cp_r", "cp -r 1 2"),
    ("File.rename FileUtils.mv FileUtils.move", "mv 1 2"),
    ("File.symlink FileUtils.ln_s FileUtils.ln_sf", "ln -s 1 2"),
    ("Dir.chdir", "cd 1"),
    ("system", "run 1"),
];

const PERL: Calls = &[
    ("open", "open 3 2"),
    ("write_file", "put 1"),
    ("unlink rmdir", "unlink 1"),
    ("rmtree remove_tree", "rm -r 1"),
    ("mkdir make_path mkpath", "mkdir 1"),
    ("copy", "cp 1 2"),
    ("rename move", "mv 1 2"),
    ("symlink", "ln -s 1 2"),
    ("chdir", "cd 1"),
    ("system", "run 1"),
];

fn command_for(language: Language, callee: &str) -> Option<&'static str> {
    let calls = match language {
        Language::Python => PYTHON,
        Language::JavaScript => JAVASCRIPT,
        Language::Ruby => RUBY,
        _ => PERL,
    };
    let method = callee.find('.').map(|at| &callee[at..]);
    let is_meant = |name: &str| {
        name == callee
            || method.is_some_and(|method| name == method || name != "open" && name == &method[1..])
    };
    calls.iter().find(|(names, _)| names.split(' ').any(is_meant)).map(|(_, command)| *command)
}

pub fn writes(language: Language, callee: &str) -> bool {
    command_for(language, callee).is_some()
}

impl Script<'_, '_, '_> {
    pub(super) fn call(&mut self, callee: &Value, arguments: &[Argument]) -> Value {
        self.shell.disk.budget.spend(3);
        if let (Some(mode), Some((handle, "write")), [text]) =
            (callee.open_to, callee.name.split_once('.'), arguments)
        {
            // In `open(path, "w").write(text)` the file has no name through which more could come.
            if mode == Mode::Replace && handle.is_empty() {
                self.shell.pour(&callee.text, &text.value.text.as_str().into(), false);
            } else {
                self.shell.pour(&callee.text, &format!("\n{}", text.value.text).into(), true);
            }
        }
        if let Some(function) = self.functions.get(callee.name.as_str()).cloned() {
            self.enter(&function, arguments);
            return Value::unknown();
        }
        // With two arguments, `replace` is the method of strings.
        let is_move = self.language == Language::Python
            && arguments.len() == 1
            && callee.name.rsplit_once('.').is_some_and(|(_, method)| method == "replace");
        let name = if is_move { ".rename" } else { &callee.name };
        let Some(command) = command_for(self.language, name) else {
            return self.result(callee, arguments);
        };
        let keyword = |name| arguments.iter().find(|argument| argument.keyword == Some(name));
        let keyword = |name| keyword(name).map(|argument| argument.value.text.as_str());
        let positional = arguments.iter().filter(|argument| argument.keyword.is_none());
        let values: Vec<&Value> =
            [callee].into_iter().chain(positional.map(|argument| &argument.value)).collect();
        let word = |word: &str| match word.parse::<usize>() {
            Ok(position) => values.get(position).map_or(UNKNOWN, |value| &value.text).to_owned(),
            Err(_) => word.to_owned(),
        };
        let is_shell = keyword("shell").is_some()
            || !callee.name.contains('.')
            || callee.name.contains("system")
            || self.language != Language::Python;
        let argv: Vec<String> = command.split(' ').map(word).collect();
        match argv.iter().map(String::as_str).collect::<Vec<_>>()[..] {
            // This change of folder holds for one block only.
            ["cd", _]
                if callee.name.starts_with("contextlib") || self.sees(0, &["{", "do", ":"]) =>
            {
                UNKNOWN.clone_into(&mut self.shell.scope.cwd);
            }
            // A number is a file descriptor, not a path.
            ["open" | "put", path, ..] if path.parse::<u8>().is_ok() => {}
            ["open", path, mode] => {
                let mode = keyword("mode").unwrap_or(mode);
                // Perl's older form has the mode and the path in one string.
                let is_joined = self.language == Language::Perl && values.len() == 3;
                let path =
                    if is_joined { mode.trim_start_matches(['>', '+', '<', ' ']) } else { path };
                if mode.starts_with(['w', 'a', 'x']) && !is_joined
                    || mode.starts_with(['>', '+'])
                    || mode.starts_with("r+")
                {
                    // What is written through it follows, as far as it is seen.
                    let adds = !mode.starts_with('w') && mode != ">";
                    self.shell.pour(path, &UNKNOWN.into(), adds);
                    let open_to = Some(if adds { Mode::Add } else { Mode::Replace });
                    self.opened = Value { open_to, ..Value::text(path) };
                    return self.opened.clone();
                }
                self.opened = Value::unknown();
            }
            ["put", path] => self.shell.write(path),
            ["put", path, text] => self.shell.pour(path, &text.into(), false),
            ["run", script] => self.shell.in_dir(keyword("cwd"), |shell| match values.get(1) {
                Some(list) if !list.items.is_empty() => shell.execute(&list.items),
                _ if is_shell => shell.evaluate(script),
                _ => {}
            }),
            _ => self.shell.execute(&argv),
        }
        Value::unknown()
    }
}
