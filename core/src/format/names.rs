//! Slugs, and other names derived from what people type.

use std::borrow::Cow;
use std::path::Path;

use deunicode::{deunicode, deunicode_char};
use unicode_width::UnicodeWidthChar;

use crate::error::{Advice, Error, Result};

pub const SHORT_COLUMNS: usize = 60;
const MAX_SLUG_LEN: usize = 100;

pub fn is_slug(text: &str) -> bool {
    let is_word = |word: &str| {
        !word.is_empty() && word.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9'))
    };
    text.split('-').all(is_word)
}

/// Says whether `text` names one visible entry of a folder, and so cannot lead out of it.
pub fn is_file_name(text: &str) -> bool {
    !text.is_empty() && !text.starts_with('.') && !text.contains(['/', '\\', '\0'])
}

/// Compares keys and keywords as people type them: `dependsOn` is `depends_on` is `Depends On`.
pub fn same_word(written: &str, wanted: &str) -> bool {
    written == wanted || letters(written).eq(letters(wanted))
}

/// Gives the letters that [`same_word`] compares.
pub fn letters(word: &str) -> impl Iterator<Item = u8> {
    let kept = word.bytes().filter(|byte| !matches!(byte, b'_' | b'-' | b' '));
    kept.map(|byte| byte.to_ascii_lowercase())
}

/// Returns the slug that was asked for, or else one made from the title.
pub fn slug_for(title: &str, requested: Option<&str>) -> Result<String> {
    if title.trim().is_empty() {
        return Err(Error::invalid("the title is empty", "give a few words that name it"));
    }
    match requested {
        Some(slug) if is_slug(slug) && slug.len() <= MAX_SLUG_LEN => Ok(slug.to_owned()),
        Some(slug) => Err(Error::invalid(
            format!("`{slug}` is not a valid slug"),
            format!("use up to {MAX_SLUG_LEN} lowercase letters, digits and single hyphens"),
        )),
        None => {
            slugify(&spelt_out(title)).or_else(|| slugify(&deunicode(title))).ok_or_else(|| {
                Error::invalid(
                    format!("cannot make a slug from {title:?}: it has no letters or digits"),
                    Advice::terminal("choose one with --slug"),
                )
            })
        }
    }
}

/// Picks the slug for something new. One that was made from the title gets a number if something
/// with another title has it; `title_of` gives the title of whatever has a slug.
pub fn free_slug(
    title: &str,
    requested: Option<&str>,
    title_of: impl Fn(&str) -> Option<String>,
) -> Result<String> {
    let plain = slug_for(title, requested)?;
    let stem = plain[..plain.len().min(MAX_SLUG_LEN - 8)].trim_end_matches('-');
    let is_anothers = |slug: &String| {
        requested.is_none()
            && title_of(slug)
                .is_some_and(|other| other.trim().to_lowercase() != title.trim().to_lowercase())
    };
    let mut slug = plain.clone();
    let mut number = 1;
    while is_anothers(&slug) {
        number += 1;
        slug = format!("{stem}-{number}");
    }
    Ok(slug)
}

/// Writes the letters of any script in ASCII, and the signs in names such as C++ and C# as letters.
fn spelt_out(title: &str) -> String {
    let mut spelt = String::new();
    let mut letters = title.chars().peekable();
    while let Some(letter) = letters.next() {
        let ends_name = spelt.ends_with(|last: char| last.is_ascii_alphabetic());
        match letter {
            '+' if ends_name && letters.next_if_eq(&'+').is_some() => spelt.push_str("pp"),
            '#' if ends_name && letters.peek().is_none_or(|next| !next.is_alphanumeric()) => {
                spelt.push_str("sharp");
            }
            _ if letter.is_ascii() || !letter.is_alphanumeric() => spelt.push(letter),
            _ => {
                let ascii = deunicode_char(letter).unwrap_or_default();
                // A syllable that ends with a space is a word of its own.
                spelt.extend([if ascii.ends_with(' ') { " " } else { "" }, ascii]);
            }
        }
    }
    spelt
}

fn slugify(title: &str) -> Option<String> {
    let mut slug = String::new();
    for letter in title.chars().flat_map(char::to_lowercase) {
        if letter.is_ascii_alphanumeric() {
            slug.push(letter);
        } else if (letter == '-' || letter.is_whitespace()) && !slug.ends_with('-') {
            slug.push('-');
        }
    }
    let mut slug = slug.trim_matches('-');
    if slug.len() > MAX_SLUG_LEN {
        slug = &slug[..slug[..=MAX_SLUG_LEN].rfind('-').unwrap_or(MAX_SLUG_LEN)];
    }
    (!slug.is_empty()).then(|| slug.to_owned())
}

/// Lists up to three of the candidates that are near a mistyped name, the nearest first.
pub fn similar<'a>(typed: &str, candidates: impl IntoIterator<Item = &'a str>) -> Vec<String> {
    let typed: String = typed.chars().take(MAX_SLUG_LEN).flat_map(char::to_lowercase).collect();
    let closeness = |name: &str| {
        let partial = if typed.len() > 2 && name.contains(&typed) { 0.7 } else { 0.0 };
        strsim::normalized_damerau_levenshtein(&typed, name).max(partial)
    };
    let mut near: Vec<(f64, &str)> = candidates
        .into_iter()
        .map(|name| (closeness(name), name))
        .filter(|(score, _)| *score >= 0.6)
        .collect();
    near.sort_by(|a, b| b.0.total_cmp(&a.0).then(a.1.cmp(b.1)));
    near.dedup();
    near.iter().take(3).map(|(_, name)| (*name).to_owned()).collect()
}

/// Asks whether one of these names was meant, if there are any.
pub fn suggestion(names: &[String]) -> Option<String> {
    (!names.is_empty()).then(|| format!("did you mean `{}`?", names.join("` or `")))
}

pub fn did_you_mean<'a>(
    typed: &str,
    candidates: impl IntoIterator<Item = &'a str>,
) -> Option<String> {
    suggestion(&similar(typed, candidates))
}

/// Spells out the characters that reorder or break the text around them while being invisible.
pub fn visible(text: &str) -> Cow<'_, str> {
    respell_deceptive(text, |code| format!("<U+{code:04X}>"))
}

/// Works like [`visible`], but `spell` gives the text for such a character's code.
pub fn respell_deceptive(text: &str, spell: impl Fn(u32) -> String) -> Cow<'_, str> {
    let is_deceptive = |letter| matches!(letter, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    if text.is_ascii() || !text.contains(is_deceptive) {
        return text.into();
    }
    let mut shown = String::new();
    for letter in text.chars() {
        if is_deceptive(letter) {
            shown.push_str(&spell(letter.into()));
        } else {
            shown.push(letter);
        }
    }
    shown.into()
}

/// Quotes `text` as one word of a command that someone will paste into a shell.
pub fn shell_word(text: &str) -> Cow<'_, str> {
    shlex::try_quote(text).unwrap_or(Cow::Borrowed("''"))
}

/// Names the first few of the paths, for a message.
pub fn listed(paths: &[impl AsRef<Path>]) -> String {
    const NAMED: usize = 10;
    let name = |path: &Path| visible(&path.to_string_lossy()).replace(char::is_control, "?");
    let mut names: Vec<_> = paths.iter().take(NAMED).map(|path| name(path.as_ref())).collect();
    names.extend((paths.len() > NAMED).then(|| format!("and {} more", paths.len() - NAMED)));
    names.join(", ")
}

pub fn shell_path(path: &Path) -> String {
    shell_word(&path.to_string_lossy()).into_owned()
}

/// Hashes `bytes` with FNV-1a. The result names stored files, so it must never change, as the
/// standard hasher may.
pub fn fingerprint(bytes: &[u8]) -> String {
    let hash = bytes.iter().fold(0xcbf2_9ce4_8422_2325_u64, |hash, byte| {
        (hash ^ u64::from(*byte)).wrapping_mul(0x0100_0000_01b3)
    });
    format!("{hash:016x}")
}

/// Cuts a name or a message to a size that is fit for a log.
pub fn clip(name: &str) -> String {
    name[..name.floor_char_boundary(1024)].to_owned()
}

/// Puts `text` on one line, and cuts it to a width that leaves room for others.
pub fn short(text: &str) -> String {
    let mut shown = String::new();
    let mut width = 0;
    for letter in text.chars().map(|letter| if letter.is_control() { ' ' } else { letter }) {
        width += letter.width().unwrap_or(0);
        if width >= SHORT_COLUMNS {
            return shown + "…";
        }
        shown.push(letter);
    }
    shown
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn titles_become_slugs() {
        for (title, slug) in [
            ("Design the schema", "design-the-schema"),
            ("Café über_v2.1", "cafe-uberv21"),
            ("Größe ändern", "grosse-andern"),
            ("修复API 超时", "xiu-fu-api-chao-shi"),
            ("C++ port", "cpp-port"),
            ("C# port, issue#12 🚀", "csharp-port-issue12"),
            ("  -- a \n b --", "a-b"),
            ("Привет мир", "privet-mir"),
        ] {
            assert_eq!(slug_for(title, None).unwrap(), slug);
        }
        assert_eq!(slug_for(&"word ".repeat(99), None).unwrap(), ["word"; 20].join("-"));
        assert!(slug_for("!!!", None).is_err());
        assert!(slug_for("Fine", Some("../up")).is_err());
    }

    #[test]
    fn fingerprints_are_fnv1a() {
        assert_eq!(fingerprint(b"a"), "af63dc4c8601ec8c");
    }
}
