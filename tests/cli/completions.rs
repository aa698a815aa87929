//! Completions, through a real bash.

use crate::support::{Run, World, assert_has};

/// What Tab offers at the end of `line`.
fn offers(world: &World, line: &str) -> Vec<String> {
    let script = r#"
        source <(syntaur completions bash)
        COMP_WORDS=(syntaur "$@") COMP_CWORD=$# COMP_TYPE=9
        read -r function < <(complete -p syntaur | sed 's/.*-F \([^ ]*\).*/\1/')
        "$function" syntaur "${COMP_WORDS[COMP_CWORD]}" 2>/dev/null
        printf '%s\n' "${COMPREPLY[@]}""#;
    let mut bash = world.command("bash");
    bash.args(["-c", script, "bash"]).args(line.split(' '));
    let printed = Run::new(bash, &world.home).ok();
    let is_word = |word: &&str| !word.is_empty() && !word.starts_with('-');
    printed.lines().filter(is_word).map(str::to_owned).collect()
}

#[test]
fn slugs_are_those_in_the_store_now() {
    let world = World::new();
    assert_eq!(offers(&world, "grab "), ["api", "schema"]);
    world.ok("create-assignment Audit --one-off");
    world.write("@a $(b)/assignment.md", "");
    for (line, expected) in [
        ("gra", &["grab"][..]),
        ("grab a", &["api", "audit"]),
        ("show --mission billing a", &["api"]),
        ("list --mission ", &["audit", "billing"]),
        ("archive b", &["billing"]),
        ("criteria add --assignment s", &["schema"]),
        ("edit api --depends-on audit,s", &["audit,schema"]),
        ("edit api --priority h", &["high"]),
        ("list --status in", &["in_progress"]),
        ("setup-adapter o", &["opencode"]),
    ] {
        assert_eq!(offers(&world, line), expected, "{line}");
    }
}

#[test]
fn a_broken_store_offers_nothing_and_each_shell_gets_a_script() {
    let world = World::new();
    world.write(".syntaur/config.md", "");
    assert!(offers(&world, "grab ").is_empty());
    for shell in ["zsh", "fish"] {
        let script = world.cli("completions").env("SHELL", format!("/bin/{shell}")).ok();
        assert_has(&script, &["SYNTAUR_COMPLETE", shell]);
    }
    assert_has(&world.cli("completions").env("SHELL", "").fails(), &["bash"]);
}
