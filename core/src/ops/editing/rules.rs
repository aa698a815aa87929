//! What a replaced document must keep. One that was unreadable keeps whatever could be read of it,
//! so that it can be mended.

use crate::error::{Error, Result};
use crate::format::document::{Document, Frontmatter, markdown, value};
use crate::model::assignment::{Assignment, status_in};
use crate::model::layout::AssignmentDir;
use crate::model::status::Status;
use crate::ops::editing::Target;
use crate::store::claims::Hold;
use crate::store::{Store, dependencies};

pub(super) fn check(
    store: &Store,
    target: &Target,
    old: Option<&Document>,
    new: &Document,
) -> Result<()> {
    let (key, slug) = match target {
        Target::Mission(dir) => ("slug", &dir.slug),
        Target::Assignment(dir) => ("slug", &dir.slug),
        Target::Record(dir, _) => ("assignment", &dir.slug),
        Target::Note { slug, .. } | Target::Playbook { slug, .. } => ("slug", slug),
    };
    let front = match target {
        Target::Mission(_) | Target::Assignment(_) => new.required_frontmatter()?,
        Target::Record(..) | Target::Note { .. } | Target::Playbook { .. } => new.frontmatter()?,
    };
    check_common(&front)?;
    let before = old.and_then(|old| old.frontmatter().ok()?.text(key).ok()?);
    let after = front.text(key)?;
    if after.is_some() && after != before && after.as_ref() != Some(slug) {
        return Err(
            front.invalid(key, format!("must stay `{slug}`, since other files refer to it"))
        );
    }
    match target {
        Target::Assignment(dir) => check_assignment(store, dir, old, new),
        _ => Ok(()),
    }
}

/// Pages show the title of the frontmatter, so that follows an edit of the heading that repeated it.
pub(super) fn follow_heading(
    target: &Target,
    old: Option<&Document>,
    new: &mut Document,
) -> Result<()> {
    let key = match target {
        Target::Mission(_) | Target::Assignment(_) => "title",
        Target::Note { .. } | Target::Playbook { .. } => "name",
        Target::Record(..) => return Ok(()),
    };
    let title = |document: &Document| document.frontmatter().ok()?.text(key).ok()?;
    let heading = |document: &Document| {
        Some(markdown::sections(document.body(), 1).first()?.title.to_owned())
    };
    let Some((before, was)) = old.and_then(|old| title(old).zip(heading(old))) else {
        return Ok(());
    };
    let is_only_the_heading = markdown::one_line(&before) == was && title(new) == Some(before);
    match heading(new).filter(|now| is_only_the_heading && *now != was && !now.is_empty()) {
        Some(now) => new.set(key, &value::quoted(&now)),
        None => Ok(()),
    }
}

/// Checks that every field is well formed, and that those that lists show have their right types.
fn check_common(front: &Frontmatter) -> Result<()> {
    front.validate()?;
    for key in ["title", "name", "description", "when_to_use", "statusOverride"] {
        front.text(key)?;
    }
    front.flag("archived")?;
    front.timestamp("created")?;
    front.list("tags").map(drop)
}

fn check_assignment(
    store: &Store,
    dir: &AssignmentDir,
    old: Option<&Document>,
    new: &Document,
) -> Result<()> {
    let after = Assignment::parse(dir.clone(), new)?;
    let status = old.and_then(|old| status_in(&old.required_frontmatter().ok()?).ok());
    // A status that nothing defines is a typing mistake, which an editor may correct.
    if let Some(from) = status.filter(|from| *from != after.status && store.config.defines(from)) {
        return Err(Error::refused(
            format!("an edit cannot change the status from {from} to {}", after.status),
            format!("keep `status: {from}`, then move it on the board or with a lifecycle command"),
        ));
    }
    let before = old.and_then(|old| Assignment::parse(dir.clone(), old).ok());
    let known = before.as_ref().map_or(&[][..], |before| &before.depends_on);
    // Only new links are checked, so that a cycle made by hand can be taken apart.
    let added = after.depends_on.iter().filter(|slug| !known.contains(slug));
    dependencies::check_new(store, dir, &added.cloned().collect::<Vec<_>>())?;
    let Some(before) = before else { return Ok(()) };
    let lost_reason = before.blocked_reason.is_some() && after.blocked_reason.is_none();
    if after.status == Status::Blocked && lost_reason {
        return Err(Error::refused("blocked work needs a reason", "keep it, or unblock the work"));
    }
    if after.assignee == before.assignee {
        return Ok(());
    }
    Hold::of(store, &before).require_free("reassign", dir)
}
