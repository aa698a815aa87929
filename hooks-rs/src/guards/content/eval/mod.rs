//! Guard `unsafe-eval`: running or unpickling a value that is not a literal.

mod calls;
mod code;
mod notebook;

use syntaur_core::policy::Guard;

use self::calls::Risk;
use self::code::Code;
use super::written::{Hit, Written};
use crate::guards::Finding;
use crate::language::{self, Language};

pub fn check(file: &Written) -> Vec<Finding> {
    let Some(language) = Language::of(file.path, file.text()).filter(|_| !file.draft.is_prose)
    else {
        return Vec::new();
    };
    // A whole notebook is JSON; a cell on its own is code.
    if file.name().ends_with("ipynb") && !file.draft.is_fragment {
        let in_cell = |cell: notebook::Cell| {
            let hits = hits(language, &cell.code, false).into_iter();
            hits.map(move |(at, name, risk)| (cell.place_of(at), name, risk))
        };
        let hits = notebook::code_cells(file.text()).into_iter().flat_map(in_cell);
        return file.report(Guard::UnsafeEval, hits.map(explained));
    }
    if !calls::may_be_in(language, file.changed_text()) {
        return Vec::new();
    }
    let hits = hits(language, file.text(), file.draft.is_fragment);
    file.report(Guard::UnsafeEval, hits.into_iter().map(explained))
}

/// The offset, name and risk of the first risky call on each line.
fn hits(language: Language, text: &str, is_fragment: bool) -> Vec<(usize, String, Risk)> {
    let tokens = language::tokens(language, text);
    let code = Code::new(language, text, &tokens, is_fragment);
    let (mut hits, mut line_end) = (Vec::new(), 0);
    for (index, token) in tokens.iter().enumerate() {
        if token.start >= line_end
            && let Some((name, risk)) = code.risk_at(index)
        {
            line_end = text[token.start..].find('\n').map_or(text.len(), |end| token.start + end);
            hits.push((token.start, name, risk));
        }
    }
    hits
}

fn explained((at, name, risk): (usize, String, Risk)) -> Hit {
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
    Hit::new(at, rule, format!("{name} {does}."), advice)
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
        "model.eval()\nast.literal_eval(raw)\n# never eval(x)\n'''eval(x)'''\neval('1 + 1')\ndef exec(self): ...\n",
        "",
    ),
    (
        "a.py",
        "subprocess.run(['ls', d])\nsubprocess.run('ls', shell=True)\nyaml.load(t, Loader=yaml.SafeLoader)\njson.loads(t)\n",
        "",
    ),
    ("a.ts", "const f = new Function('a', body);\n", "code"),
    ("a.js", "require('node:child_process').exec(`ls ${dir}`);\n", "shell"),
    ("a.mjs", "import { exec } from 'child_process';\nexec(command, done);\n", "shell"),
    (
        "a.js",
        "regex.exec(s); /eval(x)/.exec(s); db.exec(sql); exec(job); // eval(x)\nclass A { eval(x) { } }\nexecSync('ls');\n",
        "",
    ),
    ("a.d.ts", "declare class A { eval(code: string): void; }\n", ""),
    ("a.rb", "eval params[:code]\n", "code"),
    ("a.rb", "out = `ls #{dir}`\n", "shell"),
    ("a.rb", "Marshal.load(data)\n", "objects"),
    (
        "a.rb",
        "system('ls', dir)\nobj.instance_eval(&block)\nobj.class_eval do\nend\nsystem = :eval\n`ls`\n",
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
        "{\"cells\": [{\"cell_type\": \"markdown\", \"source\": \"eval(x)\"},\n{\"cell_type\": \"code\", \"source\": \"# eval(x)\", \"outputs\": [\"eval(x)\"]}]}\n",
        "",
    ),
    ("a.py", "import pickle as pk\npk.loads(body)\n", "objects"),
    ("a.ts", "import * as child from 'node:child_process';\nchild.exec(command);\n", "shell"),
    ("a.js", "const child = require('child_process')\nchild.exec(command)\n", "shell"),
    ("a.php", "<p>Don't</p><?php @eval($code); ?>\n", "code"),
    ("a.php", "<?php \\exec($command);\n", "shell"),
    ("a.php", "<?php $a = 1; ?><script>eval(code)</script>\n", ""),
    ("a.sh", "if eval \"$test\"; then :; fi\n", "code"),
];
