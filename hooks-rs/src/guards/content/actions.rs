//! Guard `unpinned-actions`: a tag can be moved to other code, and a commit cannot.

use syntaur_core::format::names::clip;
use syntaur_core::policy::Guard;

use super::written::{Hit, Written, lines_of};
use crate::guards::Finding;

const FIRST_PARTY: [&str; 3] = ["actions", "github", "."];

pub fn check(file: &Written) -> Vec<Finding> {
    let name = file.name();
    let Some(stem) = name.strip_suffix(".yml").or(name.strip_suffix(".yaml")) else {
        return Vec::new();
    };
    if stem != "action" && !file.path.parent().is_some_and(|dir| dir.ends_with(".github/workflows"))
    {
        return Vec::new();
    }
    let hit = |(at, value): (usize, &str)| {
        let (action, version) = value.split_once('@').unwrap_or((value, ""));
        let (owner, _) = action.split_once('/').filter(|_| !action.contains([':', '$']))?;
        let is_commit = [40, 64].contains(&version.len())
            && version.bytes().all(|byte| byte.is_ascii_hexdigit());
        let is_exempt =
            is_commit || FIRST_PARTY.iter().any(|known| owner.eq_ignore_ascii_case(known));
        let advice = "Name the full commit, and keep the version in a comment: \
            `owner/action@COMMIT # v1.2.3`.";
        let problem = || format!("`{}` is not pinned to a commit.", clip(value));
        (!is_exempt).then(|| Hit::new(at, "unpinned", problem(), advice))
    };
    file.report(Guard::UnpinnedActions, uses_in(file.text()).into_iter().filter_map(hit))
}

/// Finds the value of each `uses`, with the offset of its line. A YAML parser would not say where
/// it is, and could not read a fragment.
fn uses_in(text: &str) -> Vec<(usize, &str)> {
    let mut found = Vec::new();
    // The value of a `uses` may stand on a later line.
    let mut is_awaited = false;
    // The column of a key whose value is a block of text, such as a script.
    let mut block = None;
    for (at, line) in lines_of(text).filter(|(_, line)| !line.is_empty()) {
        if block.is_some_and(|column| line.len() - line.trim_start().len() > column) {
            continue;
        }
        let entry = line.trim_start_matches([' ', '-', '{']);
        let (key, value) = entry.split_once(':').unwrap_or_default();
        let is_uses = key.trim_matches([' ', '"', '\'']) == "uses";
        block = (!is_uses && value.trim_start().starts_with(['|', '>']))
            .then(|| line.len() - entry.len());
        if is_uses || is_awaited {
            let words = if is_uses { value } else { entry }.split_whitespace();
            let word = words
                .take_while(|word| !word.starts_with('#'))
                .find(|word| !word.starts_with(['&', '|', '>']));
            found.extend(word.map(|word| (at, word.trim_matches(['"', '\'', ',', '}']))));
            is_awaited = word.is_none();
        }
    }
    found
}

#[cfg(test)]
pub const EXAMPLES: &[super::Example] = &[
    (".github/workflows/ci.yml", "steps:\n  - uses: some/tool@v2\n", "unpinned"),
    (
        ".github/workflows/ci.YAML",
        "jobs:\n  a:\n    uses: 'some/flows/.github/workflows/a.yml@main' # latest\n",
        "unpinned",
    ),
    ("tools/action.yml", "steps:\n  - {uses: some/tool@1a2b3c4}\n", "unpinned"),
    (
        ".github/workflows/ci.yml",
        "- uses: actions/checkout@v5\n- uses: ./local\n- uses: docker://alpine:3\n\
         # - uses: some/tool@v2\n",
        "",
    ),
    (
        ".github/workflows/ci.yml",
        "- uses: some/tool@0123456789abcdef0123456789abcdef01234567 # v2\n",
        "",
    ),
    ("docs/ci.yml", "- uses: some/tool@v2\n", ""),
    ("action.yml", "- \"uses\": &tool some/tool@v2\n", "unpinned"),
    ("action.yml", "- run: |\n    ls\n  uses: >-\n    some/tool@v2\n", "unpinned"),
    ("action.yml", "- run: |\n    cat > a.yml <<E\n\n    - uses: some/tool@v2\n    E\n", ""),
];
