//! Markdown as HTML. Agents write it, so its own HTML shows as text and nothing is fetched.

use std::sync::LazyLock;

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd, html};
use syntaur_core::format::document::markdown::{heading, without_comments};

/// The second line of defence, and the judge of link targets.
static SANITISER: LazyLock<ammonia::Builder> = LazyLock::new(|| {
    let mut builder = ammonia::Builder::default();
    builder
        .rm_tags(["img"])
        .url_schemes(["http", "https", "mailto"].into())
        .add_allowed_classes("span", ["task", "done"])
        .set_tag_attribute_value("pre", "tabindex", "0");
    builder
});

pub fn render(text: &str) -> String {
    let options =
        Options::ENABLE_TABLES | Options::ENABLE_TASKLISTS | Options::ENABLE_STRIKETHROUGH;
    let mut raw = String::new();
    let mut previous_was_break = false;
    let events = Parser::new_ext(text, options).collect::<Vec<_>>();
    let mut safe = Vec::with_capacity(events.len());
    for event in events {
        // The protocol's `**Label:** value` lines are meant to stand one under another.
        if previous_was_break && event == Event::Start(Tag::Strong) {
            safe.push(Event::HardBreak);
        }
        previous_was_break = event == Event::SoftBreak;
        match event {
            Event::Html(html) => raw.push_str(&html),
            Event::Start(Tag::HtmlBlock) => raw.clear(),
            Event::End(TagEnd::HtmlBlock) => safe.extend(as_paragraph(without_comments(&raw))),
            other => safe.push(defuse(other)),
        }
    }
    let mut out = String::new();
    html::push_html(&mut out, safe.into_iter());
    SANITISER.clean(&out).to_string()
}

fn as_paragraph<'a>(text: String) -> Vec<Event<'a>> {
    if text.is_empty() {
        return Vec::new();
    }
    vec![Event::Start(Tag::Paragraph), Event::Text(text.into()), Event::End(TagEnd::Paragraph)]
}

fn defuse(event: Event) -> Event {
    match event {
        Event::InlineHtml(html) => Event::Text(without_comments(&html).into()),
        Event::Start(Tag::Image { link_type, dest_url, title, id }) => {
            Event::Start(Tag::Link { link_type, dest_url, title, id })
        }
        Event::End(TagEnd::Image) => Event::End(TagEnd::Link),
        Event::TaskListMarker(true) => Event::Html("<span class=\"task done\">☑</span>".into()),
        Event::TaskListMarker(false) => Event::Html("<span class=\"task\">☐</span>".into()),
        other => other,
    }
}

/// Renders a file's body, less the title that its page shows anyway.
pub fn render_body(body: &str) -> String {
    render(without_title(body))
}

pub fn without_title(body: &str) -> &str {
    let (first, rest) = body.trim_start().split_once('\n').unwrap_or((body.trim_start(), ""));
    if heading(first).is_some_and(|(level, _)| level == 1) { rest } else { body }
}

#[cfg(test)]
mod tests {
    use super::render;

    #[test]
    fn nothing_in_a_text_runs_or_loads() {
        let link = |attributes| format!("<p><a {attributes}rel=\"noopener noreferrer\">x</a></p>");
        for (text, html) in [
            ("<script>a()</script>", "<p>&lt;script&gt;a()&lt;/script&gt;</p>".to_owned()),
            ("A <img onerror=a()>", "<p>A &lt;img onerror=a()&gt;</p>".to_owned()),
            ("Vec<u8> <!-- note -->", "<p>Vec&lt;u8&gt; </p>".to_owned()),
            ("<!-- two\nlines -->", String::new()),
            ("[x](javascript:a())", link("")),
            ("![x](https://example.com/a)", link("href=\"https://example.com/a\" ")),
        ] {
            assert_eq!(render(text).trim(), html, "{text}");
        }
    }
}
