//! Text with unknown parts. A control character stands for each, so such text can be joined, cut
//! and searched like any other.

/// A hole that may be any text.
pub const ANY: char = '\0';
/// A hole that is part of a file's name, such as a date, and so holds no slash.
pub const NAME: char = '\u{1}';
/// A hole that is the rest of the path of some files below a folder.
pub const BELOW: char = '\u{2}';
pub const ALL: [char; 3] = [ANY, NAME, BELOW];
/// The holes that may hide a slash.
pub const WIDE: [char; 2] = [ANY, BELOW];
/// [`ANY`] as a string.
pub const UNKNOWN: &str = "\0";
/// [`NAME`] as a string.
pub const SOME_NAME: &str = "\u{1}";

pub fn is_known(text: &str) -> bool {
    !ALL.into_iter().any(|hole| text.contains(hole))
}

pub fn shown(text: &str) -> String {
    text.replace(ALL, "*")
}

/// Makes one text that stands for any of `texts`: their common start, followed by a hole.
pub fn blur<S: AsRef<str>>(texts: &[S]) -> String {
    let texts = || texts.iter().map(AsRef::as_ref);
    let first = texts().next().unwrap_or(UNKNOWN);
    if texts().all(|text| text == first) {
        return first.to_owned();
    }
    let shared = |text: &str| first.bytes().zip(text.bytes()).take_while(|(a, b)| a == b).count();
    let length = first.floor_char_boundary(texts().map(shared).min().unwrap_or(0));
    let is_name = |text: &str| !text.contains(['/', ANY, BELOW]) && text != "..";
    let hole = if texts().all(is_name) { NAME } else { ANY };
    format!("{}{hole}", &first[..length])
}

pub fn base_name(path: &str) -> String {
    let name = path.trim_end_matches('/').rsplit('/').next().unwrap_or_default();
    name.rfind(WIDE).map_or_else(|| name.to_owned(), |at| format!("{NAME}{}", &name[at + 1..]))
}

pub fn dir_name(path: &str) -> String {
    let (dir, name) = path.trim_end_matches('/').rsplit_once('/').unwrap_or((".", path));
    match dir {
        _ if name.contains(WIDE) => path.to_owned(),
        "" => "/".to_owned(),
        _ => dir.to_owned(),
    }
}

/// Gives `path` as it is seen from `dir`.
pub fn join(dir: &str, path: &str) -> String {
    if path.starts_with(['/', ANY]) {
        path.to_owned()
    } else {
        format!("{}/{path}", dir.trim_end_matches('/'))
    }
}
