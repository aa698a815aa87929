//! Showing paths under the home with `~`, in such a way that a command still works when pasted.

use std::borrow::Cow;
use std::io::{self, IsTerminal};
use std::path::Path;
use std::sync::OnceLock;

use syntaur_core::sys::paths;

static SPELLINGS: OnceLock<[String; 2]> = OnceLock::new();

/// Turns the shortening on if a person is reading. A script that reads a pipe gets whole paths.
pub fn shorten_in_terminal(home: &Path) {
    if io::stdout().is_terminal() && io::stderr().is_terminal() && home.parent().is_some() {
        let spell = |path: &Path| path.to_string_lossy().trim_end_matches('/').to_owned();
        let _ = SPELLINGS.set([spell(&paths::resolve(home)), spell(home)]);
    }
}

pub fn shortened(text: &str) -> Cow<'_, str> {
    SPELLINGS.get().into_iter().flatten().fold(text.into(), |text, home| {
        if text.contains(home) { with_tilde(&text, home).into() } else { text }
    })
}

/// A shell expands `~` only at the start of a word and outside quotes, so nothing else is changed.
fn with_tilde(text: &str, home: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    let (mut rest, mut quote) = (text, None);
    while let Some(letter) = rest.chars().next() {
        let last = shown.chars().next_back();
        if quote.is_none() && last.is_none_or(|it| it.is_whitespace() || "(`".contains(it)) {
            if let Some(after) = rest.strip_prefix(home).filter(|it| ends_folder_name(it)) {
                shown.push('~');
                rest = after;
                continue;
            }
            if let Some(after) =
                rest.strip_prefix('\'').and_then(|it| it.strip_prefix(home)?.strip_prefix('/'))
            {
                shown.push_str("~/'");
                (rest, quote) = (after, Some('\''));
                continue;
            }
        }
        quote = match (quote, letter) {
            (Some(open), _) if open == letter => None,
            // An apostrophe inside a word opens nothing.
            (None, '\'' | '"') if !last.is_some_and(char::is_alphanumeric) => Some(letter),
            _ => quote,
        };
        shown.push(letter);
        rest = &rest[letter.len_utf8()..];
    }
    shown
}

fn ends_folder_name(after: &str) -> bool {
    let past_punctuation = after.trim_start_matches(['.', ',', ':', ';', ')', '`']);
    after.starts_with('/') || past_punctuation.chars().next().is_none_or(char::is_whitespace)
}

#[cfg(test)]
mod tests {
    use super::with_tilde;

    #[test]
    fn the_home_is_shortened_where_a_shell_would_expand_it() {
        for (text, expected) in [
            ("Removed /home/me/shop, and /home/me.", "Removed ~/shop, and ~."),
            ("the agent's folder (/home/me/shop)", "the agent's folder (~/shop)"),
            ("`cd '/home/me/my shop' && ls /home/me/a`", "`cd ~/'my shop' && ls ~/a`"),
        ] {
            assert_eq!(with_tilde(text, "/home/me"), expected);
        }
        assert_eq!(with_tilde("cd '/my home/shop'", "/my home"), "cd ~/'shop'");
    }

    #[test]
    fn it_stays_where_a_tilde_would_mean_something_else() {
        for text in [
            "/home/me2/shop /home/me.old/shop /mnt/home/me/shop",
            "syntaur list --dir=/home/me/missions",
            "syntaur ask 'Is /home/me/shop yours?'",
            "cd \"/home/me/it's here\"",
        ] {
            assert_eq!(with_tilde(text, "/home/me"), text);
        }
    }
}
