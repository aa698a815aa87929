//! The layers of this crate import each other in one direction only.

use std::path::Path;

use walkdir::WalkDir;

/// Each may import those that come before it.
const LAYERS: [&str; 9] =
    ["error", "sys", "format", "hosts", "model", "policy", "store", "ops", "views"];
const SOURCE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/src");

/// Gives the path and the text of each file of a layer, without its tests.
fn files_of(layer: &str) -> Vec<(String, String)> {
    let places = [layer.to_owned(), format!("{layer}.rs")].map(|name| Path::new(SOURCE).join(name));
    let entries = places.iter().flat_map(WalkDir::new).flatten();
    let files =
        entries.filter(|entry| entry.file_type().is_file() && entry.file_name() != "tests.rs");
    let read = |file: walkdir::DirEntry| {
        let text = std::fs::read_to_string(file.path()).unwrap();
        let code = text.split("#[cfg(test)]\nmod tests {").next().unwrap().to_owned();
        (file.path().display().to_string(), code)
    };
    files.map(read).collect()
}

/// Lists the first word of each path that starts at the crate's root, also inside braces.
fn roots_named_in(code: &str) -> Vec<&str> {
    let paths = code.split("crate::").skip(1).flat_map(|rest| match rest.strip_prefix('{') {
        Some(group) => group.split('}').next().unwrap().split(',').collect(),
        None => vec![rest],
    });
    paths
        .filter_map(|path| path.trim().split(|letter: char| !letter.is_alphanumeric()).next())
        .collect()
}

#[test]
fn every_module_is_a_layer() {
    let entries = std::fs::read_dir(SOURCE).unwrap().map(|entry| entry.unwrap().path());
    for path in entries.filter(|path| !path.ends_with("lib.rs")) {
        assert!(
            LAYERS.contains(&path.file_stem().unwrap().to_str().unwrap()),
            "{}",
            path.display()
        );
    }
}

#[test]
fn no_layer_imports_a_later_one() {
    for (index, layer) in LAYERS.iter().enumerate() {
        let files = files_of(layer);
        assert!(!files.is_empty(), "{layer}");
        for (path, code) in files {
            let later =
                roots_named_in(&code).into_iter().find(|root| LAYERS[index + 1..].contains(root));
            assert_eq!(later, None, "{path}");
            assert!(!code.contains("super::super::"), "{path} hides where an import comes from");
        }
    }
}

#[test]
fn the_model_does_not_touch_the_disk() {
    for (path, code) in files_of("model") {
        for sign in ["std::fs", "sys::files", "sys::git", "sys::process", "::read(", ".exists()"] {
            assert!(!code.contains(sign), "{path} has {sign}");
        }
    }
}
