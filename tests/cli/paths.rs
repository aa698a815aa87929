//! Path resolution against the real file system.

use std::fs;
use std::os::unix::fs::{MetadataExt, symlink};
use std::path::Path;

use proptest::prelude::*;
use syntaur_core::sys::paths::resolve;

use crate::support::World;

fn relative_path() -> impl Strategy<Value = String> {
    let name = prop::sample::select(&["a", "b", "c", "link", "hop", "missing", "..", "."][..]);
    prop::collection::vec(name, 1..5).prop_map(|names| names.join("/"))
}

fn place() -> impl Strategy<Value = &'static str> {
    prop::sample::select(&["link", "hop", "a/link", "a/b/hop", "c/link", "c/hop"][..])
}

/// Writes as `mkdir -p` and a redirect would, letting the kernel alone decide where that lands.
fn write_through(path: &Path, fence: &Path) -> Option<fs::File> {
    let parents: Vec<_> =
        path.ancestors().skip(1).take_while(|dir| dir.starts_with(fence)).collect();
    for dir in parents.into_iter().rev() {
        let _ = fs::create_dir(dir);
    }
    fs::File::create(path).ok()
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(600))]

    #[test]
    fn a_write_lands_where_it_was_resolved_to(
        links in prop::collection::vec((place(), relative_path(), any::<bool>()), 0..6),
        path in relative_path(),
    ) {
        let fence = tempfile::tempdir().unwrap();
        // Deep enough that no chain of `..` in these few short links leaves the throwaway tree.
        let root = fence.path().canonicalize().unwrap().join(["x"; 40].join("/"));
        for dir in ["a/b", "c"] {
            fs::create_dir_all(root.join(dir)).unwrap();
        }
        for (place, target, is_absolute) in links {
            let _ = symlink(if is_absolute { root.join(target) } else { target.into() }, root.join(place));
        }
        let path = root.join(path);
        let predicted = resolve(&path);
        if let Some(file) = write_through(&path, &root) {
            prop_assert_eq!(predicted.symlink_metadata().unwrap().ino(), file.metadata().unwrap().ino());
            prop_assert_eq!(&predicted, &path.canonicalize().unwrap());
        } else if let Ok(existing) = path.canonicalize() {
            prop_assert_eq!(predicted, existing);
        }
    }
}

#[test]
fn a_link_after_a_missing_folder_is_still_followed_and_a_loop_ends() {
    let dir = tempfile::tempdir().unwrap();
    let root = dir.path().canonicalize().unwrap();
    symlink("elsewhere/deep", root.join("link")).unwrap();
    symlink("loop", root.join("loop")).unwrap();
    assert_eq!(resolve(&root.join("missing/../link/../x")), root.join("elsewhere/x"));
    assert_eq!(resolve(&root.join("loop/x")), root.join("loop/x"));
}

/// The file system decides, so this holds both where names are exact and where they are not.
#[test]
fn two_spellings_resolve_alike_exactly_where_they_are_one_file() {
    let dir = tempfile::tempdir().unwrap();
    let root = dir.path().canonicalize().unwrap();
    for (stored, other) in [("App", "aPP"), ("caf\u{e9}", "cafe\u{301}"), ("\u{c9}", "\u{e9}")] {
        fs::create_dir(root.join(stored)).unwrap();
        let is_one_file = fs::create_dir(root.join(other)).is_err();
        let expected = root.join(if is_one_file { stored } else { other });
        assert_eq!(resolve(&root.join(other).join("New")), expected.join("New"));
    }
}

#[test]
fn another_case_meets_the_same_rule_exactly_where_the_disk_ignores_case() {
    let world = World::new();
    let agent = world.claude("a").holding("schema");
    let [own, store] = if world.exists("APP") { ["pass", "store"] } else { ["outside"; 2] };
    agent.assert_rules(&[("APP/a", own)]);
    agent.assert_commands(&[("rm -rf ~/.Syntaur", store)]);
}
