use std::path::Path;

use proptest::prelude::*;

use super::{Document, markdown, value};

fn document(front: &str) -> Document {
    Document::parse(Path::new("a.md"), format!("---\n{front}\n---\n\n# Body\n")).unwrap()
}

fn text(front: &str, key: &str) -> Option<String> {
    document(front).frontmatter().unwrap().text(key).unwrap()
}

#[test]
fn scalars_are_read_as_people_type_them() {
    for (front, expected) in [
        ("title: plain # note", "plain"),
        ("Title:   'it''s # here'  # note", "it's # here"),
        (r#"title: "a \"b\" \\ c""#, r#"a "b" \ c"#),
        (r#"title: "C:\dir""#, r"C:\dir"),
        (r#"title: "C:\temp\new""#, r"C:\temp\new"),
        (r#"title: "in: src\build\file""#, r"in: src\build\file"),
        (r#"title: "Note:\nnext\tcell""#, "Note:\nnext\tcell"),
        ("title: Fix bug #12 # note", "Fix bug #12"),
        ("title: #12 again", "#12 again"),
        ("title: \"quoted\" #note", "quoted"),
        ("title: Fix: the thing", "Fix: the thing"),
        ("title: don't # stop", "don't"),
        ("title: 1.10", "1.10"),
        ("\"title\": no", "no"),
        ("title: >-\n  folded\n  # text", "folded # text"),
        ("title:\n  on the next line", "on the next line"),
    ] {
        assert_eq!(text(front, "title").as_deref(), Some(expected), "{front}");
    }
}

#[test]
fn lists_are_read_in_every_style() {
    for front in [
        "dependsOn: [a, \"1.10\"] # note",
        "dependsOn: [a, 1.10]",
        "dependsOn:\n  - a # first\n\n  # more\n  - '1.10'",
        "depends_on:\n- a\n- 1.10",
        "dependsOn:\n  - a\n   - 1.10",
        "dependsOn: [\n  a,\n  1.10\n  ]",
        "dependsOn: [\n  a,\n  1.10\n]",
        "dependsOn: a, 1.10",
    ] {
        let list = document(front).frontmatter().unwrap().list("dependsOn").unwrap();
        assert_eq!(list, ["a", "1.10"], "{front}");
    }
}

#[test]
fn reasons_that_0_1_0_wrote_hide_no_other_field() {
    for (reason, expected) in [
        ("\"quoted\" start", Some("\"quoted\" start")),
        ("see #123", Some("see #123")),
        ("'tis broken", Some("'tis broken")),
        ("first\nsecond\n\n- third", Some("first\nsecond\n\n- third")),
        ("\"one: 1\nstatus: 2\n# three\"", Some("one: 1\nstatus: 2\n# three")),
        ("null\nsecond", None),
        ("null\n  second", None),
        ("null\nstatus: 2\"", None),
    ] {
        let front = format!("status: blocked\nblockedReason: {reason}\nworkspace:\n  branch: b");
        assert_eq!(text(&front, "blockedReason").as_deref(), expected, "{reason}");
        assert_eq!(text(&front, "status").as_deref(), Some("blocked"), "{reason}");
        let mut cleared = document(&front);
        cleared.set("blockedReason", "null").unwrap();
        let clean = document("status: blocked\nblockedReason: null\nworkspace:\n  branch: b");
        assert_eq!(cleared.text(), clean.text());
    }
}

#[test]
fn faults_name_their_line() {
    for (front, message) in [
        ("a: 1\n<<<<<<< HEAD", "a.md:3: git's conflict markers are still here"),
        ("a: 1\nstray words", "a.md:3: expected `key: value`, found `stray words`"),
        ("title: a\nTitle: b", "a.md:3: `title` is set twice"),
        ("a: 1\ntitle: \"open", "a.md:3: `title`: this value is not valid YAML"),
        ("title: [a, b]", "a.md:2: `title` must be a single value"),
    ] {
        let error = document(front).frontmatter().and_then(|f| f.text("title")).unwrap_err();
        assert!(error.to_string().starts_with(message), "{error}");
    }
}

#[test]
fn edits_keep_comments_line_endings_and_the_bom() {
    let before = "\u{feff}---\n# top\nStatus: pending  # why\ntags:\n  - a # keep\n  # also\n  - b\n\
                  workspace:\n    branch: null # b\nmine: 1\n---\nbody";
    let after = "\u{feff}---\n# top\nStatus: review  # why\ntags:\n  - a # keep\n  # also\n  - c\n\
                 workspace:\n    branch: main # b\n    repository: /r\nmine: 1\nassignee: me\n---\nbody";
    let mut file = Document::parse(Path::new("a.md"), before.replace('\n', "\r\n")).unwrap();
    file.set("status", "review").unwrap();
    file.set_list("tags", &["a".into(), "c".into()]).unwrap();
    file.set_nested("workspace", "branch", Some("main")).unwrap();
    file.set_nested("workspace", "repository", Some("/r")).unwrap();
    file.set_text("assignee", Some("me")).unwrap();
    assert_eq!(file.text(), after.replace('\n', "\r\n"));
}

#[test]
fn a_comment_does_not_become_part_of_a_new_sentence() {
    let mut file = document("blockedReason: null #why");
    file.set_text("blockedReason", Some("no keys")).unwrap();
    assert_eq!(file.text(), document("blockedReason: no keys # why").text());
}

#[test]
fn a_flow_mapping_keeps_its_other_keys() {
    let mut file = document("workspace: {branch: b, mine: [1]}");
    file.set_nested("workspace", "branch", Some("main")).unwrap();
    assert_eq!(file.text(), document("workspace:\n  mine: [\"1\"]\n  branch: main").text());
}

#[test]
fn headings_in_code_and_comments_open_no_section() {
    let body = "## A\n```\n## B\n```\n<!--\n## C\n-->\n## D\n```\n## E\n";
    let titles: Vec<_> = markdown::sections(body, 2).iter().map(|found| found.title).collect();
    assert_eq!(titles, ["A", "D", "E"]);
}

fn awkward_text() -> impl Strategy<Value = String> {
    let piece = prop_oneof![
        prop::sample::select(
            &[
                "\n",
                "\r\n",
                "\r",
                " ",
                "\"",
                "'",
                ": ",
                " #",
                "## ",
                "---",
                "```",
                "~~~",
                "<!--",
                "-->",
                "null",
                "0x1F",
                "1e3",
                "$1",
                "\\",
                "C:",
                "**A:** pending",
                "- ",
                "日本語",
                "\t",
            ][..]
        )
        .prop_map(str::to_owned),
        any::<char>().prop_map(String::from),
        "[a-z0-9]{1,4}",
    ];
    prop::collection::vec(piece, 1..10).prop_map(|pieces| pieces.concat())
}

#[test]
fn a_line_that_only_looks_like_a_closing_fence_hides_no_section() {
    for text in ["```\n``` ```", "```\n    ```", "~~~\n\t~~~", "```\n> ```"] {
        let body = format!("## A\n{}\n## B\n```\n```\n~~~\n~~~\n", markdown::prose(text));
        let titles: Vec<_> = markdown::sections(&body, 2).iter().map(|found| found.title).collect();
        assert_eq!(titles, ["A", "B"], "{text:?}");
    }
    assert_eq!(markdown::prose("```\n``` ```\n```"), "```\n``` ```\n```");
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(2000))]

    #[test]
    fn any_text_reads_back_here_and_in_a_yaml_parser(wanted in awkward_text()) {
        for key in ["title", "blockedReason"] {
            let mut file = document(&format!("{key}: old # note\nnext: 1"));
            file.set(key, &value::scalar(&wanted)).unwrap();
            prop_assert_eq!(file.frontmatter().unwrap().text(key).unwrap(), Some(wanted.clone()));
            let front = &file.text()[file.front.clone().unwrap()];
            let yaml: serde_yaml::Value = serde_yaml::from_str(front).unwrap();
            prop_assert_eq!(yaml[key].as_str(), Some(wanted.as_str()));
            prop_assert!(front.ends_with(" # note\nnext: 1\n"));
        }
    }

    #[test]
    fn prose_neither_adds_nor_hides_a_section(first in awkward_text(), second in awkward_text()) {
        let (first, second) = (markdown::prose(&first), markdown::label("Context", &second));
        let body = format!("## A\n{first}\n## B\n{second}\n## C\n```\n```\n~~~\n~~~\n<!--\n-->\n");
        let titles: Vec<_> = markdown::sections(&body, 2).iter().map(|found| found.title).collect();
        prop_assert_eq!(titles, ["A", "B", "C"]);
    }

    #[test]
    fn no_frontmatter_causes_a_panic(front in awkward_text(), more in awkward_text()) {
        let source = format!("---\ntags:{front}\nworkspace:{more}\n---\n");
        if let Ok(mut file) = Document::parse(Path::new("a.md"), source)
            && file.frontmatter().and_then(|front| front.validate()).is_ok()
            && file.set_nested("workspace", "branch", Some("b")).is_ok()
            && file.set_list("tags", &["t".into()]).is_ok()
            && file.frontmatter().unwrap().span("tags").unwrap().is_some()
        {
            prop_assert_eq!(file.frontmatter().unwrap().list("tags").unwrap(), ["t"]);
        }
    }
}

#[test]
fn a_lone_carriage_return_is_not_kept_as_part_of_a_comment() {
    let mut document =
        Document::parse("a.md".as_ref(), "---\ntags:\t---\r #\n---\n".into()).unwrap();
    document.set_list("tags", &["a".to_owned()]).unwrap();
    assert_eq!(document.frontmatter().unwrap().list("tags").unwrap(), ["a"]);
}
