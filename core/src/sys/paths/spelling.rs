//! The one spelling of a name that a file system takes in several. APFS ignores case and Unicode
//! form, and exFAT ignores case.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::ffi::{OsStr, OsString};
use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use unicode_normalization::UnicodeNormalization;

/// Finds stored names, and lists no folder twice.
#[derive(Default)]
pub struct Spellings {
    listings: RefCell<BTreeMap<PathBuf, BTreeSet<OsString>>>,
    /// The devices that have been seen to tell cases apart.
    exact: RefCell<Vec<u64>>,
}

impl Spellings {
    /// Gives the name under which the existing `path` is stored, if that is not how `path` ends.
    pub fn stored_name(&self, path: &Path, found: &fs::Metadata) -> Option<OsString> {
        let name = path.file_name()?;
        // There `realpath` gives the stored spelling, in less time than a listing takes.
        if cfg!(target_os = "macos") && !found.is_symlink() {
            let real = path.canonicalize().ok()?;
            let stored = real.file_name().filter(|stored| *stored != name)?;
            return (folded(stored) == folded(name)).then(|| stored.to_owned());
        }
        let (text, folder, device) = (name.to_str()?, path.parent()?, found.dev());
        let is_exact = self.exact.borrow().contains(&device);
        // Other names are still tried, since ext4 can ignore case in single folders.
        if is_exact && text.bytes().all(|byte| byte.is_ascii() && !byte.is_ascii_uppercase()) {
            return None;
        }
        let exists = |other: &String| folder.join(other).symlink_metadata().is_ok();
        if other_spellings(text).iter().any(exists) {
            return self.listed_name(folder, name);
        }
        // The name of a mount point says nothing of the device that is mounted there.
        let is_telling = text.contains(|letter: char| letter.is_ascii_alphabetic());
        if !is_exact && is_telling && folder.metadata().is_ok_and(|it| it.dev() == device) {
            self.exact.borrow_mut().push(device);
        }
        None
    }

    fn listed_name(&self, folder: &Path, name: &OsStr) -> Option<OsString> {
        let mut listings = self.listings.borrow_mut();
        let listed = listings.entry(folder.to_owned()).or_insert_with(|| {
            fs::read_dir(folder).into_iter().flatten().flatten().map(|it| it.file_name()).collect()
        });
        if listed.contains(name) {
            return None;
        }
        let wanted = folded(name);
        listed.iter().find(|stored| folded(stored) == wanted).cloned()
    }
}

/// Lists spellings of `name` in another case and in another Unicode form.
fn other_spellings(name: &str) -> Vec<String> {
    let mut others = vec![name.to_ascii_uppercase(), name.to_ascii_lowercase()];
    others.retain(|other| other != name);
    others.truncate(1);
    if !name.is_ascii() {
        let (upper, lower) = (name.to_uppercase(), name.to_lowercase());
        others.extend([upper, lower, name.nfc().collect(), name.nfd().collect()]);
        others.retain(|other| other != name);
    }
    others
}

/// Gives the text that all spellings of `name` share.
fn folded(name: &OsStr) -> String {
    name.to_string_lossy().to_uppercase().to_lowercase().nfd().collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_listing_gives_the_stored_name_for_any_case_and_unicode_form() {
        let dir = tempfile::tempdir().unwrap();
        for stored in ["App", "caf\u{e9}", "U\u{308}ber"] {
            fs::create_dir(dir.path().join(stored)).unwrap();
        }
        let spellings = Spellings::default();
        for (asked, stored) in [
            ("aPP", Some("App")),
            ("CAFE\u{301}", Some("caf\u{e9}")),
            ("\u{fc}ber", Some("U\u{308}ber")),
            ("App", None),
            ("cafe", None),
        ] {
            let found = spellings.listed_name(dir.path(), asked.as_ref());
            assert_eq!(found.as_deref(), stored.map(OsStr::new), "{asked}");
        }
    }
}
