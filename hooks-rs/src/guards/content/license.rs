//! Guard `license-header`: an SPDX line at the top of each source file.

use std::ops::Range;
use std::path::Path;

use syntaur_core::hosts::settings_file;
use syntaur_core::policy::{Guard, Policy};
use syntaur_core::sys::files;

use super::written::{Hit, Written, lines_of};
use crate::effects::holes;
use crate::guards::Finding;

const TAG: &str = "SPDX-License-Identifier:";
/// How many lines are searched for the header, since a copyright notice may come first.
const TOP_LINES: usize = 20;

/// Besides a shebang, the lines that mean something only at the very top, without their spaces.
const FIRST_LINES: [&str; 8] =
    ["<?php", "<?xml", "<!doctype", "@charset", "#syntax=", "#escape=", "#check=", "#cloud-config"];

/// What opens and closes a comment, and the extensions and names of the files that use it.
const SYNTAXES: [(&str, &str, &str); 6] = [
    (
        "//",
        "",
        "rs go js jsx mjs cjs ts tsx mts cts c h cc cpp hpp java kt kts scala swift cs dart zig \
         php proto scss less gradle sol",
    ),
    (
        "#",
        "",
        "py pyi rb sh bash zsh fish pl r ps1 ex exs nix tf toml yaml yml cmake mk makefile \
         dockerfile gemfile rakefile",
    ),
    ("--", "", "sql lua hs elm"),
    ("/*", " */", "css"),
    ("<!--", " -->", "html xml vue svelte md"),
    (";;", "", "el clj lisp scm"),
];

struct Header {
    open: &'static str,
    close: &'static str,
    /// The licence that the settings ask for. If they name none, any will do.
    identifier: Option<String>,
}

enum State {
    Sound,
    /// There is no header, and it belongs at this offset.
    Missing(usize),
    Malformed(Range<usize>),
}

impl Header {
    fn of(policy: &Policy, path: &Path, text: &str) -> Option<Self> {
        let kind = path.extension().or(path.file_name())?.to_string_lossy().to_lowercase();
        let kind = if path.extension().is_none() && text.starts_with("#!") {
            if text.lines().next()?.contains("node") { "js" } else { "sh" }
        } else {
            &kind
        };
        let (open, close, _) =
            SYNTAXES.into_iter().find(|(.., kinds)| kinds.split(' ').any(|known| known == kind))?;
        let is_ours = path.iter().any(|name| name == syntaur_core::PROJECT_DIR)
            && path.ends_with(syntaur_core::policy::FILE);
        let identifier = policy.option(Guard::LicenseHeader, |setting| setting.identifier.clone());
        (!is_ours && !text.trim().is_empty() && policy.relative(path).is_relative())
            .then_some(Self { open, close, identifier })
    }

    /// Makes the header's line, with the configured identifier or else the one in the project's
    /// manifest.
    fn line(&self, policy: &Policy) -> Option<String> {
        let declared = |(name, pointers): (&str, &[&str])| {
            let manifest = settings_file::read(&policy.root.as_ref()?.join(name)).ok()?;
            pointers
                .iter()
                .find_map(|pointer| Some(manifest.pointer(pointer)?.as_str()?.to_owned()))
        };
        let manifests = [
            ("Cargo.toml", &["/package/license", "/workspace/package/license"][..]),
            ("package.json", &["/license"]),
            ("pyproject.toml", &["/project/license"]),
        ];
        let identifier =
            self.identifier.clone().or_else(|| manifests.into_iter().find_map(declared))?;
        Some(self.line_with(identifier.lines().next()?))
    }

    fn line_with(&self, identifier: &str) -> String {
        format!("{} {TAG} {identifier}{}", self.open, self.close)
    }

    fn state(&self, text: &str) -> State {
        let start = start_of_header(self.open, text);
        let mut top = lines_of(&text[start..]).take(TOP_LINES).map(past_php_tag).peekable();
        let is_attempt = |line: &str| {
            // Prose that only mentions the tag has words before it.
            let words = line.trim_start_matches(|letter: char| !letter.is_alphanumeric());
            line.len() < 200
                && words.get(..4).is_some_and(|start| start.eq_ignore_ascii_case("spdx"))
                && words.to_lowercase().replace([' ', '_'], "-").starts_with("spdx-licen")
                && !line.contains('"')
        };
        while let Some((at, line)) = top.next() {
            if is_attempt(line) {
                let hides_shebang = top.peek().is_some_and(|(_, next)| next.starts_with("#!/"));
                return if self.accepts(line) && !hides_shebang {
                    State::Sound
                } else {
                    State::Malformed(start + at..start + at + line.len())
                };
            }
        }
        State::Missing(start)
    }

    fn accepts(&self, line: &str) -> bool {
        let Some((lead, value)) = line.split_once(TAG) else { return false };
        let (lead, identifier) =
            (lead.trim(), value.trim_end_matches("*/").trim_end_matches("-->").trim());
        let is_in_block =
            matches!(self.open, "//" | "/*") && lead.starts_with(['/', '*']) && lead.contains('*')
                || self.open == "<!--" && lead.is_empty();
        (lead.starts_with(self.open) || is_in_block)
            && value.starts_with(' ')
            && self
                .identifier
                .as_ref()
                .map_or(!identifier.is_empty(), |wanted| wanted == identifier)
    }
}

fn past_php_tag((at, line): (usize, &str)) -> (usize, &str) {
    let rest = line.strip_prefix("<?php ").unwrap_or(line);
    (at + line.len() - rest.len(), rest)
}

/// Measures the front matter at the start of `text`, with its fences.
fn front_matter_length(text: &str) -> Option<usize> {
    let mut lines = text.split_inclusive('\n');
    let fence = lines.next().filter(|line| ["---", "+++"].contains(&line.trim_end()))?;
    let mut length = fence.len();
    for line in lines {
        length += line.len();
        if line.trim_end() == fence.trim_end() {
            return Some(length);
        }
    }
    None
}

/// Finds the offset at which the header belongs, after whatever has to come first.
fn start_of_header(open: &str, text: &str) -> usize {
    let mark = text.len() - text.trim_start_matches(files::BOM).len();
    // Site generators put front matter in pages, styles and scripts alike.
    if ["<!--", "//", "/*"].contains(&open)
        && let Some(length) = front_matter_length(&text[mark..])
    {
        return mark + length;
    }
    let comes_first = |line: &&str| {
        let lower = line.to_lowercase();
        lower.starts_with("#!") && !lower.starts_with("#![")
            || FIRST_LINES.iter().any(|start| lower.replace(' ', "").starts_with(start))
                && !line.contains(TAG)
    };
    let lines = || text[mark..].split_inclusive('\n');
    // Python reads its encoding from the first two lines only.
    let is_coding = |line: &str| {
        line.starts_with('#') && (line.contains("coding:") || line.contains("coding="))
    };
    let with_coding = lines().take(2).position(is_coding).map_or(0, |index| index + 1);
    let count = lines().take_while(comes_first).count().max(with_coding);
    mark + lines().take(count).map(str::len).sum::<usize>()
}

pub fn check(file: &Written) -> Vec<Finding> {
    let header = Header::of(file.policy, file.path, file.text())
        .filter(|_| !file.draft.is_fragment && file.draft.copied_from.is_none())
        .filter(|_| !file.text().starts_with(holes::ALL));
    let Some(header) = header else { return Vec::new() };
    let was_sound = matches!(header.state(&file.draft.before), State::Sound);
    let (at, rule, problem) = match header.state(file.text()) {
        State::Missing(at) if was_sound => (at, "removed", "this removes the SPDX header."),
        State::Missing(at) if file.draft.is_new || file.draft.before.is_empty() => {
            (at, "missing", "the file has no SPDX header.")
        }
        State::Malformed(line) if was_sound || file.is_added(line.start) => {
            (line.start, "malformed", "the SPDX header is not as it should be.")
        }
        _ => return Vec::new(),
    };
    let line = header.line(file.policy).unwrap_or_else(|| header.line_with("IDENTIFIER"));
    let hit = Hit::new(at, rule, problem, format!("It should read `{line}`, below any shebang."));
    file.finding(Guard::LicenseHeader, hit).into_iter().collect()
}

/// Returns `text` with its header added. A header that is there is only respelled, never given
/// another licence.
pub fn fixed(policy: &Policy, path: &Path, text: &str) -> Option<String> {
    let header = Header::of(policy, path, text)?;
    let (line, newline) = (header.line(policy)?, files::newline_of(text));
    let mut text = text.to_owned();
    if let State::Malformed(old) = header.state(&text) {
        let licence = |line: &str| {
            line.to_lowercase()
                .split_once("identifier")
                .map(|(_, rest)| rest.replace(|letter: char| !letter.is_alphanumeric(), ""))
        };
        // To take out a line that opens or closes a block comment would break the code around it.
        let is_whole =
            |open, close| text[old.clone()].contains(open) == text[old.clone()].contains(close);
        if licence(&text[old.clone()]) != licence(&line)
            || text[..old.start].ends_with("<?php ")
            || !is_whole("/*", "*/")
            || !is_whole("<!--", "-->")
        {
            return None;
        }
        text.replace_range(old.start..(old.end + newline.len()).min(text.len()), "");
    }
    let State::Missing(at) = header.state(&text) else { return None };
    let (head, rest) = text.split_at(at);
    if !has_room_after(path, head) {
        return None;
    }
    let lead = if head.trim_start_matches(files::BOM).is_empty() || head.ends_with('\n') {
        ""
    } else {
        newline
    };
    let gap = if rest.is_empty() || rest.starts_with(['\r', '\n']) { "" } else { newline };
    Some(format!("{head}{lead}{line}{newline}{gap}{rest}"))
}

/// A comment cannot go inside a declaration, and outside PHP's tags it would be output.
fn has_room_after(path: &Path, head: &str) -> bool {
    if path.extension().is_some_and(|kind| kind.eq_ignore_ascii_case("php")) {
        // A string or a comment that opens on that line may go on past it.
        head.to_lowercase().contains("<?php")
            && !["?>", "\"", "'", "`", "/*", "<<<"].iter().any(|sign| head.contains(sign))
    } else {
        !head.trim_start_matches(files::BOM).starts_with('<') || head.trim_end().ends_with('>')
    }
}

/// These examples are judged with the identifier `MIT`.
#[cfg(test)]
pub const EXAMPLES: &[super::Example] = &[
    ("a.rs", "fn main() {}\n", "missing"),
    ("run", "#!/bin/sh\nls\n", "missing"),
    ("a.py", "// SPDX-License-Identifier: MIT\nx = 1\n", "malformed"),
    ("a.rs", "// spdx-license-identifier: MIT\n", "malformed"),
    ("a.rs", "// SPDX-License-Identifier: GPL-2.0\n", "malformed"),
    ("a.sh", "# SPDX-License-Identifier: MIT\n#!/bin/sh\n", "malformed"),
    ("a.sh", "#!/bin/sh\n# SPDX-License-Identifier: MIT\n", ""),
    ("a.c", "/*\n * Copyright\n * SPDX-License-Identifier: MIT\n */\n", ""),
    ("a.md", "---\ntitle: A\n---\n<!-- SPDX-License-Identifier: MIT -->\n", ""),
    ("a.md", "<!-- SPDX-License-Identifier: MIT -->\n", ""),
    ("a.md", "Each file has an SPDX-License-Identifier line.\n", "missing"),
    ("a.json", "{}\n", ""),
    ("vendor/a.rs", "fn main() {}\n", ""),
    ("a.php", "<?php // SPDX-License-Identifier: MIT\n", ""),
];
