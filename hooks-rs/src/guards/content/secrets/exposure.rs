//! Who would get to see a file.

use std::path::Path;

use syntaur_core::store::Store;
use syntaur_core::sys::git::{Checkout, Ignores};
use syntaur_core::sys::paths;

use crate::guards::content::Written;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exposure {
    /// It is in the store, or git would commit it.
    Shared,
    /// Git would commit it, but it is among the tests.
    TestData,
    Ignored,
    Local,
}

impl Exposure {
    pub fn of(file: &Written, path: &Path) -> Self {
        let missions = Store::open(file.env, None).map(|store| store.missions_dir);
        if path.starts_with(paths::resolve(&file.env.store_root()))
            || missions.is_ok_and(|dir| path.starts_with(dir))
        {
            return Self::Shared;
        }
        match path.parent().and_then(Checkout::containing) {
            Some(git) if path.starts_with(&git.git_dir) => Self::Local,
            Some(git) if is_ignored(file, &git, path) && !git.may_track(path) => Self::Ignored,
            Some(git) if path.strip_prefix(&git.top).is_ok_and(is_test_data) => Self::TestData,
            Some(_) => Self::Shared,
            None => Self::Local,
        }
    }
}

fn is_ignored(file: &Written, git: &Checkout, path: &Path) -> bool {
    // The same command may be adding the file to .gitignore.
    let pending = |list: &Path| {
        let effect = file.siblings.iter().rfind(|effect| effect.path == list)?;
        Some(effect.partial_texts()?.after.into_owned())
    };
    Ignores::new(file.env, git, &pending).is_ignored(path, false)
}

pub fn is_test_data(path: &Path) -> bool {
    const WORDS: [&str; 12] = [
        "test", "tests", "testing", "testdata", "testutil", "fixture", "fixtures", "spec", "mock",
        "mocks", "e2e", "benches",
    ];
    let is_known = |word: &str| WORDS.iter().any(|known| word.eq_ignore_ascii_case(known));
    let is_test_folder = |name: &str| {
        let name = name.trim_matches('_').trim_end_matches("-data").trim_end_matches("_data");
        // This takes the last word of `App.Tests`, `test-fixtures` or `androidTest`.
        let last = name.rfind(|letter: char| !letter.is_lowercase()).map_or(name, |at| &name[at..]);
        let last = last.trim_start_matches(['.', '-', '_']).to_lowercase();
        is_known(name) || ["test", "tests", "fixtures", "unittests"].contains(&&*last)
    };
    let stem = path.file_stem().unwrap_or_default().to_string_lossy();
    // `test.env` and `api-spec.yaml` are no tests; `test_api.py` and `api.spec.ts` are.
    let is_test_file = stem.starts_with("test_")
        || ["conftest", "tests"].contains(&&*stem)
        || stem.rsplit_once(['.', '_']).is_some_and(|(_, last)| is_known(last));
    let mut folders = path.parent().into_iter().flatten();
    is_test_file || folders.any(|name| is_test_folder(&name.to_string_lossy()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn test_data_is_known_by_whole_words() {
        let folders = "tests test-fixtures src/testFixtures App.Tests integration_test androidTest \
            unittests __mocks__";
        for folder in folders.split(' ') {
            assert!(is_test_data(&Path::new(folder).join("key.pem")), "{folder}");
        }
        for path in
            ["latest/key.pem", "contests/key.pem", "test-app/key.pem", "api-spec/a", "test.env"]
        {
            assert!(!is_test_data(path.as_ref()), "{path}");
        }
        assert!(is_test_data("conftest.py".as_ref()) && is_test_data("src/tests.rs".as_ref()));
    }
}
