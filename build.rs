fn main() {
    // `include_dir!` does not tell Cargo which files it embeds.
    for embedded in ["plugin-claude", "plugin-codex", "references", "skills"] {
        println!("cargo::rerun-if-changed={embedded}");
    }
}
