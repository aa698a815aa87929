#![expect(clippy::print_stdout, reason = "this is how Cargo is told")]

mod hook_linking;

fn main() {
    // `include_dir!` does not tell Cargo which files it embeds.
    for input in ["build", "plugin-claude", "plugin-codex", "references", "skills"] {
        println!("cargo::rerun-if-changed={input}");
    }
    for argument in hook_linking::arguments() {
        println!("cargo::rustc-link-arg-bin=syntaur-hook={argument}");
    }
}
