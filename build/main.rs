#![expect(clippy::print_stdout, reason = "this is how Cargo is told")]

mod hook_linking;

fn main() {
    // `include_dir!` does not tell Cargo which files it embeds.
    for input in ["build", "plugin-claude", "plugin-codex", "references", "skills"] {
        println!("cargo::rerun-if-changed={input}");
    }
    let linking = hook_linking::choose();
    for argument in linking.arguments {
        println!("cargo::rustc-link-arg-bin=syntaur-hook={argument}");
    }
    if let Some(cause) = linking.why_slow {
        println!("cargo::rustc-env=SYNTAUR_WHY_SLOW={cause}");
    }
}
