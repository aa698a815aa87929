mod zsh;

use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

use syntaur_core::sys::env::Env;

use super::{Dialect, powershell, programs};
use crate::effects::{Effect, Effects, Extent, Hazard, Operation};

/// A home with the repositories `app`, where commands start, and `old`.
struct Tree {
    env: Env,
    dialect: Dialect,
    _cleanup: tempfile::TempDir,
}

impl Tree {
    fn new() -> Self {
        let dir = tempfile::tempdir().unwrap();
        let home = dir.path().canonicalize().unwrap();
        for folder in ["app/src", "app/.git", "app/.syntaur", "old/.git"] {
            fs::create_dir_all(home.join(folder)).unwrap();
        }
        let json = serde_json::json!({"dir": home.join("old")}).to_string();
        for (file, text) in [
            ("app/a.txt", "one\ntwo\n"),
            ("app/src/main.rs", ""),
            ("app/dir.json", &json),
            ("app/.syntaur/context.json", "{}"),
            ("app/main.go", "package main\n"),
            ("old/a.rs", ""),
        ] {
            fs::write(home.join(file), text).unwrap();
        }
        symlink("../old", home.join("app/link")).unwrap();
        symlink("../old/a.rs", home.join("app/file-link")).unwrap();
        // The examples are for GNU's tools unless they say otherwise, on a Mac too.
        let vars = vec![("OSTYPE".into(), "linux-gnu".into())];
        let env = Env::new(home.clone(), home.join("app"), vars);
        Self { env, dialect: Dialect::Bash, _cleanup: dir }
    }

    fn with_zsh() -> Self {
        Self { dialect: Dialect::Zsh, ..Self::new() }
    }

    fn read(&self, command: &str) -> Effects {
        super::effects(
            &self.env,
            &syntaur_core::sys::paths::Resolver::default(),
            &self.env.cwd,
            self.dialect,
            command,
        )
    }

    /// `x/**` is a whole tree, `x/?` some files in it, and `x…` a path that starts so.
    fn describe(&self, effects: &Effects) -> String {
        let describe = |effect: &Effect| {
            let in_home = || Ok(Path::new("..").join(effect.path.strip_prefix(&self.env.home)?));
            let path =
                effect.path.strip_prefix(&self.env.cwd).map(PathBuf::from).or_else(|_| in_home());
            let path =
                path.unwrap_or_else(|_: std::path::StripPrefixError| effect.path.to_path_buf());
            let verb = if effect.operation == Operation::Remove { "remove" } else { "write" };
            match effect.extent {
                Extent::Entry => format!("{verb} {}", path.display()),
                Extent::Tree => format!("{verb} {}", path.join("**").display()),
                Extent::Within => format!("{verb} {}", path.join("?").display()),
                Extent::Prefix => format!("{verb} {}…", path.display()),
            }
        };
        let mut described: Vec<String> = Vec::new();
        for text in effects.files.iter().map(describe) {
            described.extend((!described.contains(&text)).then_some(text));
        }
        described.join(", ")
    }

    fn assert_all<'a>(&self, examples: impl IntoIterator<Item = &'a (&'a str, &'a str)>) {
        let wrong = examples.into_iter().filter_map(|(command, expected)| {
            let found = self.describe(&self.read(command));
            (found != *expected)
                .then(|| format!("{command}\n  expected: {expected}\n  found:    {found}\n"))
        });
        let wrong: String = wrong.collect();
        assert!(wrong.is_empty(), "\n{wrong}");
    }
}

#[test]
fn every_program_does_what_its_examples_say() {
    for tree in [Tree::new(), Tree::with_zsh()] {
        tree.assert_all(programs::all().flat_map(|program| program.examples));
    }
}

#[test]
fn no_program_has_two_rows() {
    let mut names: Vec<_> = programs::all().flat_map(|program| program.names.split(' ')).collect();
    names.sort_unstable();
    assert_eq!(names.windows(2).find(|pair| pair[0] == pair[1]), None);
}

#[test]
fn redirects_write_their_targets() {
    Tree::new().assert_all(&[
        (
            "ls >a 2>>b &>c >|d 3<>e {fd}>f >&g",
            "write b, write a, write c, write e, write f, write d, write g",
        ),
        ("ls 2>&1 >&2 3>&- <a.txt >/dev/null <<<'> x'", ""),
        ("{ cd src; ls; } > x", "write x"),
        ("for f in a; do :; done >> x; (ls) 2> y", "write x, write y"),
        ("cat <<E > x\n> ../y\n$(touch z)\nE", "write z, write x"),
        ("cat <<'E' > x\n$(touch z)\nE\ntouch y", "write x, write y"),
        ("cat <<E\n\"`touch x`\" '$(touch \"y\")' \\$(touch z)\nE", "write x, write y"),
        ("> file-link", "write ../old/a.rs"),
    ]);
}

#[test]
fn words_expand_as_in_bash() {
    Tree::new().assert_all(&[
        (
            r#"touch 'a b' "c d" e\ f $'g\x41' '$x' "\$y""#,
            "write a b, write c d, write e f, write gA, write $x, write $y",
        ),
        ("touch ~/a '~'/b ~+/c", "write ../a, write ~/b, write c"),
        ("v='a b'; touch $v \"$v\"", "write a, write b, write a b"),
        ("v=x; touch {a,$v{1..2}} '{c,d}'", "write a, write {c,d}"),
        ("v=x; touch {a,${v}{08..09}}", "write a, write x08, write x09"),
        (
            "touch */*.rs 'src/*' [id].ts",
            "write ../old/a.rs, write src/main.rs, write src/*, write [id].ts",
        ),
        ("rm -r .s* ./*.none", "remove .syntaur/**, remove *.none/**"),
        ("shopt -s nullglob globstar; rm *.none **/m*.rs", "remove src/main.rs"),
        (
            "f=d/a.tar.gz; touch ${f%.*} ${f%%.*} ${f##*/} ${f/a/b} ${f//a/} ${f:2:1}x",
            "write d/a.tar, write d/a, write a.tar.gz, write d/b.tar.gz, write d/.tr.gz, write ax",
        ),
        ("e=; touch ${e:-a} ${e-b} ${none:=$HOME/c} $none ${e:+d}", "write a, write ../c"),
        (
            "l=(a 'b c'); l+=(d); touch \"${l[@]}\" ${l[2]}x",
            "write a, write b c, write d, write dx",
        ),
        ("declare -A m=([a]=x [b]=y); k=b; touch ${m[a]} ${m[$k]}", "write x, write y"),
        ("touch $(echo $(echo $(echo `echo a`)))", "write a"),
        ("i=1; touch f$((i + 1)); ((i++)); touch g$i", "write f2, write g2"),
        ("touch $(<a.txt)", "write one, write two"),
        ("V=x touch $V y; touch z$V", "write y, write z…"),
    ]);
}

#[test]
fn what_is_known_of_an_unknown_path_is_kept() {
    Tree::new().assert_all(&[
        ("touch $none/x $(make)", ""),
        ("touch ../old/x-$none", "write ../old/x-…"),
        ("touch ../$none/../app/x", ""),
        ("cd $(make); touch x ~/y", "write ../y"),
        ("mkdir t$$ && cd t$$ && touch ../x", "write t*, write x"),
        ("cp $none ../old", "write ../old/*"),
    ]);
}

#[test]
fn control_flow_is_followed() {
    Tree::new().assert_all(&[
        ("(cd ..); cd src | cat; cd .. & touch x", "write x"),
        ("cd link; cd ..; touch x; cd -; touch y", "write x, write ../old/y"),
        ("pushd ..; touch x; popd; touch y", "write ../x, write y"),
        ("cd none || cd src; touch x", "write src/x"),
        ("make && cd none && touch x", "write none/x"),
        ("[ -d src ] || touch x; [[ -f a.txt && ! -e b ]] && touch y", "write y"),
        ("if make; then touch x; elif false; then touch y; else touch z; fi", "write x, write z"),
        (
            "if make; then f=../old/a; else f=../old/b; fi; touch $f",
            "write ../old/b, write ../old/a",
        ),
        (
            "if make; then cd ../old; fi; cd .git; d=$PWD; touch $d/x",
            "write .git/x, write ../old/.git/x",
        ),
        ("f=../x; echo f=y > vars; . vars; touch $f", "write vars"),
        ("mv link new; touch new/x", "write new, remove link, write ../old/x"),
        ("make || { cd ..; exit 1; }; touch x", "write x"),
        ("make && exit; touch x; exit; touch y", "write x"),
        ("for f in a b c; do [ $f = b ] && continue; touch $f; done", "write a, write c"),
        ("for f in a.c b.h; do case $f in *.h|*.hpp) touch $f;; *) ;; esac; done", "write b.h"),
        ("while read -r f; do touch $f; done < a.txt", "write one, write two"),
        ("echo a:b | { IFS=: read x y; touch $y; }", "write b"),
        ("i=0; while [ $i -lt 2 ]; do touch $i; i=$((i+1)); done", "write 0, write 1"),
        (
            "f() { local d=$1; shift; for x; do touch $d/$x; done; }; d=src; f .. a; touch $d/b",
            "write ../a, write src/b",
        ),
        ("f() { touch ../x; }; rm() { :; }; rm a.txt", ""),
        ("eval 'cd src;' touch x", "write src/x"),
        ("trap 'touch $f' EXIT; f=x", "write x"),
        ("rm link; mkdir link; touch link/x", "remove link, write link, write link/x"),
        (
            "mkdir d; touch d/a; cp a.txt d; rm d/*",
            "write d, write d/a, write d/a.txt, remove d/a, remove d/a.txt",
        ),
        (
            "echo a > list; xargs touch < list; xargs touch < <(echo b)",
            "write list, write a, write b",
        ),
        (
            "(trap 'touch x' EXIT); trap 'touch y' EXIT; trap - EXIT; trap 'touch z' INT; cd ..",
            "write x",
        ),
        (
            "make; [ -f a.txt -a ! -L a.txt ] || touch x; [ -n \"$none\" ] && touch y; [ -e new ] \
             || touch z",
            "write z",
        ),
        (
            "for f in a _b; do [[ $f =~ ^_ ]] || touch $f; echo $f | grep -q b && touch c; done",
            "write a, write c",
        ),
        ("cd ../old && make && cd - || cd -; touch x", "write x"),
        (
            "for d in a b; do for f in c; do [ $d = a ] || continue 2; done; touch $d; done",
            "write a",
        ),
        ("set -e; false && :; false || touch x; false; touch y", "write x"),
        ("set -- --verbose; false; touch x$1", "write x--verbose"),
        ("set -o pipefail -o errexit; set +e a; false; touch $1", "write a"),
        ("set -uo errexit; false; touch b", ""),
        ("set -f; touch *.txt; set +f; touch *.txt", "write *.txt, write a.txt"),
        ("a=../x; export b=y; sh -c 'touch ${a:-z} $b'", "write z, write y"),
        ("echo > /dev/tcp/127.0.0.1/1", ""),
        ("touch x\nif then", "write x"),
    ]);
}

#[test]
fn the_new_text_is_known_where_the_command_spells_it_out() {
    let tree = Tree::new();
    let long = "line $x\n".repeat(20_000);
    for (command, expected) in [
        ("echo a > x; printf '%s\\n' b | tee -a x", Some("a\nb\n")),
        ("v=1; cat >> a.txt <<-E\n\t\"$v\"\n\tE", Some("one\ntwo\n\"1\"\n")),
        ("cp a.txt x", Some("one\ntwo\n")),
        ("sed -i 's/\\(o\\)n/[&\\1]/; /^t/d' a.txt", Some("[ono]e\n")),
        ("sed -Ei -e '2s#t|o#+#g' a.txt", Some("one\n+w+\n")),
        (&format!("cat > x <<'E'\n{long}E\n"), Some(&long)),
        ("make > x", None),
        ("sed -i 'N;N' a.txt", None),
    ] {
        let after =
            tree.read(command).files.last().unwrap().texts().map(|texts| texts.after.into_owned());
        assert_eq!(after.as_deref(), expected, "{command:.80}");
    }
}

#[test]
fn only_what_cannot_be_worked_out_is_unchecked() {
    let tree = Tree::new();
    for command in
        ["make", "./cp a b", "touch $none", "eval $(make)", "sh x.sh", "if then", "source x"]
    {
        assert!(tree.read(command).unchecked, "{command}");
    }
    for command in ["ls | wc -l", "cp a.txt b", "git status", "", "# note"] {
        assert!(!tree.read(command).unchecked, "{command}");
    }
}

#[test]
fn a_subcommand_is_checked_unless_it_can_run_the_projects_code() {
    let tree = Tree::new();
    let checked = "gh api x|gh pr --help|go build ./...|go vet|go mod tidy|golangci-lint run|npm -v\
        |npx tsc --noEmit|pnpm --filter a ls|docker compose ps|tmux ls|rtk git diff|cargo fmt\
        |pytest --version|python -V|python -m venv x|diskutil info /|uv pip list";
    let unchecked = "gh co 1|gh x|go test|go run . --help|go generate|go vet -vettool=x|go install\
        |go build -toolexec x|go build example.com/x|pytest --help|python -m x --help|pdm run test\
        |python -m test|npm test|npm ci|npm i -g x|pnpm --filter ls test|yarn|bun test|bun x.ts -v\
        |mise run x|mise exec -- ls|cargo check|eslint .|tsc|rtk test make|tmux ls ';' new x|make";
    for (commands, expected) in [(checked, false), (unchecked, true)] {
        for command in commands.split('|') {
            assert_eq!(tree.read(command).unchecked, expected, "{command}");
        }
    }
}

#[test]
fn inline_python_is_checked_only_if_it_can_do_nothing_but_read() {
    let tree = Tree::new();
    fs::write(tree.env.cwd.join("random.py"), "").unwrap();
    for (script, only_reads) in [
        ("import sys, json as j; print(j.load(sys.stdin)[0])", true),
        (
            "from collections import Counter\nfor _ in open(sys.argv[1], \"rb\"): print(f\"{_}\")",
            true,
        ),
        ("import re; re.compile(open(\"a\", encoding=\"utf8\").read())", true),
        ("import json, app", false),
        ("if 1: from . import json", false),
        ("import random", false),
        ("open(name, mode)", false),
        ("open(name, \"r\" + \"+\")", false),
        ("open(name, encoding=\"utf8\", mode=\"w\")", false),
        ("save = open", false),
        ("print(f\"{exec(text)}\")", false),
        ("__import__(\"app\")", false),
    ] {
        assert_eq!(!tree.read(&format!("python3 -c '{script}'")).unchecked, only_reads, "{script}");
    }
}

#[test]
fn erasing_a_disk_is_told_from_looking_at_one() {
    let tree = Tree::new();
    for (command, erases) in [
        ("diskutil eraseDisk APFS Empty disk2", true),
        ("diskutil quiet apfs deleteContainer disk3", true),
        ("sudo newfs_apfs -v Data.1 /dev/disk2s1", true),
        ("newfs_msdos -F 32 disk2s1", true),
        ("diskutil list; diskutil eraseDisk; newfs_hfs -N /dev/disk2", false),
        ("diskutil secureErase freespace 0 /Volumes/Data", false),
        ("diskutil erasevolume HFS+ Memory $(hdiutil attach -nomount ram://2048)", false),
    ] {
        assert_eq!(tree.read(command).hazards.contains(&Hazard::Format), erases, "{command}");
    }
}

#[test]
fn past_a_limit_what_came_before_is_still_judged() {
    let trees = [Tree::new(), Tree::with_zsh()];
    let repeated =
        |open: &str, close: &str| format!("{}x{}", open.repeat(20_000), close.repeat(20_000));
    for rest in [
        repeated("$(", ")"),
        repeated("{", ""),
        repeated("if ", "; then :; fi"),
        repeated("! ", ""),
        repeated("a; ", ""),
        repeated("a | ", ""),
        repeated("eval ", ""),
        repeated("env ", ""),
        format!("[[ {} ]]", repeated("! ", "")),
        format!("echo $(({}))", repeated("1+", "")),
        "echo {1..99}{1..99}{1..99}{1..99}".to_owned(),
        "x=a; while :; do x=$x$x; done".to_owned(),
        "f() { g; }; g() { f; }; f".to_owned(),
        "for a in {1..99}; do for b in {1..99}; do for c in {1..99}; do :; done; done; done"
            .to_owned(),
    ] {
        for tree in &trees {
            let effects = tree.read(&format!("touch first\n{rest}"));
            assert_eq!(
                (&*tree.describe(&effects), effects.unchecked),
                ("write first", true),
                "{:?}: {rest:.40}",
                tree.dialect
            );
        }
    }
}

#[test]
fn a_fork_bomb_is_told_from_other_recursion() {
    let tree = Tree::new();
    for (command, is_bomb) in [
        (":(){ :|:& };:", true),
        ("b() { b & b; }; b", true),
        ("walk() { walk \"$1/x\" & }; walk .", false),
        ("retry() { make || retry; }; retry | tee log", false),
    ] {
        assert_eq!(tree.read(command).hazards.contains(&Hazard::ForkBomb), is_bomb, "{command}");
    }
}

#[test]
fn powershell_forms_write_their_paths() {
    let tree = Tree::new();
    for (command, expected) in [
        ("'a > b' | Out-File -Encoding utf8 -FilePath ..\\x -Append", "write ../x"),
        (
            "$p = \"$HOME/x\"; set-content -Value 'y' -Path $p; Add-Content z w",
            "write ../x, write z",
        ),
        ("cd src; Get-Date >> 'a b' 2>$null 3>&1 # > c", "write src/a b"),
        ("@'\nOut-File ../x\n'@ > y; Get-Content -Path ../z", "write y"),
    ] {
        let effects = powershell::effects(&tree.env, &tree.env.cwd, command);
        assert_eq!(tree.describe(&effects), expected, "{command}");
    }
}
