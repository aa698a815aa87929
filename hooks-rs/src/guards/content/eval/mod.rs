//! Guard `unsafe-eval`: running or unpickling a value that is not a literal.

mod calls;
mod code;

use std::collections::HashSet;
use std::ops::Range;

use syntaur_core::policy::Guard;

use self::calls::Risk;
use self::code::Code;
use super::written::{Hit, Written};
use crate::effects::notebook;
use crate::guards::{Finding, MAX_FINDINGS};
use crate::language::{self, Language};

/// How far from a change the call that it belongs to is looked for.
const CALL_BYTES: usize = 1000;
/// The search ends after this many calls, of which only the first few are ever shown.
const MAX_CALLS: usize = 10_000;

pub fn check(file: &Written) -> Vec<Finding> {
    let Some(language) = Language::of(file.path, file.text()).filter(|_| !file.draft.is_prose)
    else {
        return Vec::new();
    };
    // A whole notebook is JSON; a cell on its own is code.
    if file.name().ends_with("ipynb") && !file.draft.is_fragment {
        let in_cell = |cell: notebook::Cell| {
            let calls = risky_calls(language, &cell.source, 0, false).into_iter();
            calls.map(move |call| Hit { at: cell.place_of(call.span.start), ..explained(&call) })
        };
        let code = notebook::cells(file.text()).into_iter().filter(|cell| cell.is_code);
        return file.report(Guard::UnsafeEval, code.flat_map(in_cell));
    }
    let (text, before, changed) = (file.text(), &*file.draft.before, &file.changed);
    let start = text.floor_char_boundary(changed.start.saturating_sub(CALL_BYTES));
    let near = &text[start..text.ceil_char_boundary(changed.end + CALL_BYTES)];
    if text == before || !calls::may_be_in(language, near) {
        return Vec::new();
    }
    let calls_in = |text| risky_calls(language, text, start, file.draft.is_fragment);
    // A call on several lines can become risky through any of them, or through one that is gone.
    let (long, short): (Vec<_>, Vec<_>) =
        calls_in(text).into_iter().partition(|call| text[call.span.clone()].contains('\n'));
    let mut findings = file.report(Guard::UnsafeEval, short.iter().map(explained));
    if !long.is_empty() {
        let known: HashSet<_> = calls_in(before).iter().map(|call| call.spelling(before)).collect();
        let new = long.iter().filter(|call| !known.contains(&call.spelling(text)));
        findings.extend(
            new.filter_map(|call| file.finding(Guard::UnsafeEval, explained(call)))
                .take(MAX_FINDINGS),
        );
        findings.sort_by_key(|finding| finding.line);
    }
    findings
}

struct Call {
    span: Range<usize>,
    name: String,
    risk: Risk,
}

impl Call {
    /// Gives the call's text without white space, so that indenting it anew changes nothing.
    fn spelling(&self, text: &str) -> String {
        text[self.span.clone()].split_whitespace().collect()
    }
}

/// Finds the first call on each line from `from` on, leaving out those inside another.
fn risky_calls(language: Language, text: &str, from: usize, is_fragment: bool) -> Vec<Call> {
    let mut code = Code::new(language, text, is_fragment);
    let mut calls = Vec::new();
    let mut line_end = 0;
    for batch in language::batches(language, text) {
        code.advance_to(batch);
        for (index, token) in code.tokens().iter().enumerate() {
            if token.start >= line_end
                && let Some((name, risk)) = code.risk_at(index)
            {
                let end = code.end_of_call(index);
                line_end = text[end..].find('\n').map_or(text.len(), |found| end + found);
                if line_end >= from {
                    calls.push(Call { span: token.start..end, name, risk });
                }
            }
        }
        if calls.len() >= MAX_CALLS {
            break;
        }
    }
    calls
}

fn explained(Call { span, name, risk }: &Call) -> Hit {
    let (rule, does, advice) = match risk {
        Risk::Code | Risk::Methods => {
            ("code", "runs a value as code", "Parse the value, or look it up in a table.")
        }
        Risk::Shell | Risk::ShellOnRequest => (
            "shell",
            "hands a value to a shell",
            "Pass the program and its arguments as a list, with no shell.",
        ),
        Risk::Objects | Risk::ObjectsUnless(_) | Risk::Yaml => (
            "objects",
            "builds arbitrary objects from data",
            "Use JSON, or the format's safe loader.",
        ),
    };
    let advice = format!(
        "{advice} If the value is trusted, say why in a comment with `syntaur:allow unsafe-eval`."
    );
    Hit::new(span.start, rule, format!("{name} {does}."), advice)
}

#[cfg(test)]
pub const EXAMPLES: &[super::Example] = &[
    ("a.py", "total = eval(expr)\n", "code"),
    ("a.py", "exec(f'x = {reply}')\n", "code"),
    ("a.py", "os.system('rm ' + name)\n", "shell"),
    ("a.py", "subprocess.run(\n    f'ls {d}',\n    shell=True,\n)\n", "shell"),
    ("a.py", "data = pickle.loads(body)\n", "objects"),
    ("a.py", "yaml.load(text)\n", "objects"),
    ("tool", "#!/usr/bin/env python3\neval(input())\n", "code"),
    (
        "a.py",
        "model.eval()\nast.literal_eval(raw)\n# never eval(x)\n'''eval(x)'''\neval('1 + 1')\n\
         def exec(self): ...\n",
        "",
    ),
    (
        "a.py",
        "subprocess.run(['ls', d])\nsubprocess.run('ls', shell=True)\n\
         yaml.load(t, Loader=yaml.SafeLoader)\njson.loads(t)\n",
        "",
    ),
    ("a.ts", "const f = new Function('a', body);\n", "code"),
    ("a.js", "require('node:child_process').exec(`ls ${dir}`);\n", "shell"),
    ("a.mjs", "import { exec } from 'child_process';\nexec(command, done);\n", "shell"),
    (
        "a.js",
        "regex.exec(s); /eval(x)/.exec(s); db.exec(sql); exec(job); // eval(x)\n\
         class A { eval(x) { } }\nexecSync('ls');\n",
        "",
    ),
    ("a.d.ts", "declare class A { eval(code: string): void; }\n", ""),
    ("a.rb", "eval params[:code]\n", "code"),
    ("a.rb", "out = `ls #{dir}`\n", "shell"),
    ("a.rb", "Marshal.load(data)\n", "objects"),
    (
        "a.rb",
        "system('ls', dir)\nobj.instance_eval(&block)\nobj.class_eval do\nend\nsystem = :eval\n\
         `ls`\n",
        "",
    ),
    ("a.php", "<?php shell_exec(\"ls $dir\");\n", "shell"),
    ("a.php", "<?php unserialize($_GET['x']);\n", "objects"),
    ("a.php", "<?php $pdo->exec($sql); exec('ls ' . escapeshellarg($d)); /* eval($x) */\n", ""),
    ("a.sh", "eval \"$reply\"\n", "code"),
    ("a.sh", "sudo bash -c \"rm $1\"\n", "shell"),
    (
        "a.sh",
        "eval \"$(ssh-agent -s)\"\necho eval $x # eval $x\nsh -c 'echo \"$1\"' sh \"$x\"\n",
        "",
    ),
    ("a.md", "Never call eval(input).\n", ""),
    ("a.sh", "eval ${reply}\n", "code"),
    ("a.py", "from os import getcwd, system\nsystem(command)\n", "shell"),
    ("a.py", "await asyncio.create_subprocess_shell(command)\n", "shell"),
    ("a.py", "yaml.load(text, Loader=yaml.Loader)\n", "objects"),
    ("a.py", "pickle.loads(pickle.dumps(a, 2))\nyaml.load(t, Loader=Ours)\nsystem(name)\n", ""),
    ("a.py", "from ruamel.yaml import YAML\nyaml = YAML()\nyaml.load(text)\n", ""),
    ("a.js", "const execAsync = promisify(cp.exec);\nawait execAsync (`ls ${dir}`);\n", "shell"),
    ("a.rb", "out = %x(ls #{dir})\n", "shell"),
    ("a.rb", "Open3.capture2(\"ls #{dir}\")\n", "shell"),
    (
        "a.rb",
        "a = %w[show exec open]\nabort %(run `b #{c}` (now))\nd = $`\ne = \"#{f}\" + $`\n",
        "",
    ),
    ("a.rb", "a = \"#{b.map { |c| \"`#{c}`\" }}\"\nhelp <<-D\n  the system wide one\nD\n", ""),
    ("a.rb", "class_eval <<~RUBY, __FILE__\n  def #{name}; end\nRUBY\n", ""),
    (
        "a.ipynb",
        "{\"cells\": [{\"cell_type\": \"code\", \"source\": [\n\"x = 1\\n\",\n\"eval(x)\"]}]}\n",
        "code",
    ),
    (
        "a.ipynb",
        "{\"cells\": [{\"cell_type\": \"markdown\", \"source\": \"eval(x)\"},\n\
         {\"cell_type\": \"code\", \"source\": \"# eval(x)\", \"outputs\": [\"eval(x)\"]}]}\n",
        "",
    ),
    ("a.py", "import pickle as pk\npk.loads(body)\n", "objects"),
    ("a.ts", "import * as child from 'node:child_process';\nchild.exec(command);\n", "shell"),
    ("a.js", "const child = require('child_process')\nchild.exec(command)\n", "shell"),
    ("a.php", "<p>Don't</p><?php @eval($code); ?>\n", "code"),
    ("a.php", "<?php \\exec($command);\n", "shell"),
    ("a.php", "<?php $a = 1; ?><script>eval(code)</script>\n", ""),
    ("a.sh", "if eval \"$test\"; then :; fi\n", "code"),
    (
        "a.sh",
        "case $1 in\n  eval) run \"$2\" ;;\nesac\neval=$2\ncat <<t\neval $x\nt\ncat << \\E\n\
         eval $x\nE\n",
        "",
    ),
    ("a.sh", "n=$((1<<n))\n[ ${#a[@]} -gt 0 ] && eval \"$x\"\n", "code"),
    ("a.jsx", "const a = <p>Never use eval(input) here</p>;\n", ""),
    ("a.js", "async () => { return await eval(input) }\n", "code"),
    ("a.rb", "puts 1\n__END__\neval text\n", ""),
    ("Rakefile", "eval(text)\n", "code"),
    (
        "a.py",
        "os.system('cls' if os.name == 'nt' else 'clear')\n\
         run(['sh', '-c', 'ls \"$1\"', 'sh', d])\n",
        "",
    ),
    ("a.py", "subprocess.run(['bash', '-c', command])\n", "shell"),
    ("a.py", "builtins.eval(text)\n", "code"),
];
