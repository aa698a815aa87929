//! What `tests/shell` cannot put to the real zsh: forms whose reading is only partly known.

use syntaur_core::hosts::Host;
use syntaur_core::sys::env::Env;

use super::Tree;
use crate::effects::Hazard;
use crate::shell::{Dialect, zsh};

#[test]
fn the_shell_is_the_one_that_the_host_would_run() {
    for (host, chosen, shell, expected) in [
        (Host::Cursor, "", "/bin/zsh", Dialect::Zsh),
        (Host::Claude, "", "/opt/homebrew/bin/bash", Dialect::Bash),
        (Host::Claude, "/bin/bash", "/bin/zsh", Dialect::Bash),
        (Host::Claude, "/bin/fish", "/bin/zsh", Dialect::Zsh),
        (Host::OpenCode, "/bin/bash", "/bin/zsh", Dialect::Zsh),
    ] {
        let vars = [("CLAUDE_CODE_SHELL", chosen), ("SHELL", shell)];
        let vars = vars.map(|(name, value)| (name.into(), value.into())).into();
        assert_eq!(Dialect::of(host, &Env::new("/".into(), "/".into(), vars)), expected);
    }
}

#[test]
fn a_nested_shell_has_its_own_dialect() {
    let command = "a=(x y); zsh -c 'a=(b c); touch $a[1]'; bash -c 'a=(d e); touch ${a[1]}'; \
                   touch ${a[1]}";
    Tree::new().assert_all(&[(command, "write b, write e, write y")]);
    Tree::with_zsh().assert_all(&[(command, "write b, write e, write x")]);
}

#[test]
fn what_is_known_of_a_glob_or_a_parameter_is_kept() {
    Tree::with_zsh().assert_all(&[
        ("ls *.txt(N); echo x > ../old/a", "write ../old/a"),
        ("rm ../old/*(om[1]) src/*(.m-1)", "remove ../old/a.rs, remove src/main.rs"),
        ("rm ../old/x<1-9> ../old/*.(c|h)", "remove ../old/x*, remove ../old/*"),
        ("touch ../old/${(%):-%n} ${(P)name}; f=../x; touch $f[1]", "write ../old…"),
        ("a=(x y); touch ../old/${^a}.txt", "write ../old/*.txt"),
        ("cd ../old; cd old app; touch x", "write x"),
        ("emulate sh; a='x y'; touch $a", "write x, write y"),
    ]);
}

#[test]
fn a_command_that_cannot_be_read_costs_only_itself() {
    let tree = Tree::with_zsh();
    for (command, expected) in [
        ("touch a; [[ x -pcre-match y z ]] > b; touch c", "write a, write b, write c"),
        ("for f (a b) { [[ a b c ]] && :; touch $f } 2> c", "write c, write a, write b"),
        ("echo $([[ a b c ]]; touch a) >! b", "write a, write b"),
        ("[[ a b c ]] <<E > a\ntouch x\nE\ntouch b", "write a, write b"),
    ] {
        let effects = tree.read(command);
        assert_eq!((&*tree.describe(&effects), effects.unchecked), (expected, true), "{command}");
    }
}

#[test]
fn every_file_of_several_gets_the_text() {
    let effects = Tree::with_zsh().read("echo 'a\\tb' > x > y");
    let texts: Vec<_> = effects.files.iter().map(|it| it.texts().unwrap().after).collect();
    assert_eq!(texts, ["a\tb\n", "a\tb\n"]);
}

#[test]
fn a_fork_bomb_is_still_seen() {
    assert!(Tree::with_zsh().read(":(){ :|:& };:").hazards.contains(&Hazard::ForkBomb));
}

#[test]
fn rewriting_is_done_once_and_ends_on_any_text() {
    let text = "for k v (a é) { f() echo $k:h >! *(N) }; () { if [[ $1 = (a|b) ]] { : } } \
                =(ls) &!\ncase $x in a) repeat 2 cat <<E ;| esac\n$a[1]\nE\n\
                x=(\"$(echo `a` $'\\'')\" <->)";
    let once = zsh::as_bash(text, None);
    assert!(rable::parse(&once, true).is_ok(), "{once}");
    assert_eq!(zsh::as_bash(&once, None), once);
    let tree = Tree::with_zsh();
    for (at, _) in text.char_indices() {
        for part in <[&str; 2]>::from(text.split_at(at)) {
            let effects = tree.read(&format!("touch first\n{part}"));
            assert!(tree.describe(&effects).starts_with("write first"), "{part}");
        }
    }
}
