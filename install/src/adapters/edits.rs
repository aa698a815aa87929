//! Putting an adapter's parts into a project, and taking them out.

use std::path::Path;

use serde_json::Value;
use syntaur_core::hosts::adapter_files::OPENCODE_SHIM;
use syntaur_core::{Error, Result};

use super::parts::{Entries, Part, SIGNATURE};
use crate::ledger::{Ledger, Purpose};
use crate::settings::{self, Edit, Setting};
use crate::{Layout, Plan};

pub fn put(
    plan: &mut Plan,
    ledger: &mut Ledger,
    file: &Path,
    part: &Part,
    force: bool,
) -> Result<()> {
    let old = plan.text(file)?;
    let (new, step) = match part {
        Part::Settings(entries) => return put_entries(plan, ledger, file, entries),
        Part::Block(markers, body) => {
            (markers.put(file, old.as_deref(), body)?, "put our block in")
        }
        Part::File(text) => {
            if let Some(users) = old.as_ref().filter(|old| !old.contains(SIGNATURE)) {
                if !force {
                    return leave(plan, file);
                }
                ledger.replaced.insert(file.to_owned(), users.clone());
            }
            (text.clone(), "write")
        }
    };
    // Git may have checked our file out with other line endings.
    if !old.is_some_and(|old| old.lines().eq(new.lines())) {
        plan.note(format!("{step} {}", file.display()));
        plan.set_text(file, Some(new))?;
    }
    Ok(())
}

/// Leaves a file that is not ours alone. For the shim that is an error: a rule is only advice, but
/// without the shim nothing would be enforced.
fn leave(plan: &mut Plan, file: &Path) -> Result<()> {
    let problem = format!("{} is yours, or 0.1.0's, so it is left alone", file.display());
    let hint = "--force replaces it, and --remove then brings it back";
    if file.ends_with(OPENCODE_SHIM) {
        return Err(Error::refused(problem, hint));
    }
    plan.left.push(format!("{problem}; {hint}"));
    Ok(())
}

fn put_entries(plan: &mut Plan, ledger: &mut Ledger, file: &Path, entries: &Entries) -> Result<()> {
    let (key, default) = &entries.header;
    let value = plan.value(file)?.get(key).unwrap_or(default).clone();
    let items = entries.items.iter().map(|(keys, item)| Setting::item(file, keys, item.clone()));
    let settings = [Setting::value(file, &[key], value)].into_iter().chain(items).collect();
    let wanted = Layout { folders: Vec::new(), is_marketplace: false, settings };
    ledger.retain(plan, Some(&wanted))?;
    sweep(plan, file, entries, &wanted.settings)?;
    wanted.settings.iter().try_for_each(|setting| ledger.add(plan, setting, Purpose::Loading))
}

/// Removes the entries of ours that no ledger knows, as in a clone. Returns whether there were any.
fn sweep(plan: &mut Plan, file: &Path, entries: &Entries, kept: &[Setting]) -> Result<bool> {
    let values = plan.value(file)?;
    let mut has_swept = false;
    for (keys, _) in &entries.items {
        let path = Setting::item(file, keys, Value::Null).keys;
        let listed = settings::get(&values, &path).and_then(Value::as_array).into_iter().flatten();
        for entry in listed.filter(|entry| (entries.is_ours)(entry)) {
            let setting = Setting::item(file, keys, entry.clone());
            if !kept.contains(&setting) {
                plan.note(format!("take back {setting}"));
                plan.edit(file, &path, Edit::RemoveItem(entry))?;
                plan.prune(file, &path, 0)?;
                has_swept = true;
            }
        }
    }
    Ok(has_swept)
}

pub fn take_out(plan: &mut Plan, ledger: &mut Ledger, file: &Path, part: &Part) -> Result<()> {
    let Some(old) = plan.text(file)? else { return Ok(()) };
    let (new, step) = match part {
        Part::Block(markers, _) => (markers.take_out(file, &old)?, "take our block out of"),
        Part::File(_) if !old.contains(SIGNATURE) => return Ok(()),
        Part::File(_) => match ledger.replaced.remove(file) {
            Some(users) => (Some(users), "bring back your"),
            None => (None, "remove"),
        },
        Part::Settings(entries) => {
            let was_made = ledger.made(file);
            ledger.retain(plan, None)?;
            let (key, value) = &entries.header;
            // What the user has added to a file of ours relies on its header.
            if was_made && plan.text(file)?.is_some() && plan.value(file)?.get(key).is_none() {
                plan.edit(file, &[(*key).to_owned()], Edit::Set(value))?;
            }
            let has_swept = sweep(plan, file, entries, &[])?;
            if has_swept
                && plan.value(file)? == serde_json::json!({*key: value})
                && !has_comments(plan, file)?
            {
                plan.set_text(file, None)?;
            }
            return Ok(());
        }
    };
    if new.as_ref() != Some(&old) {
        plan.note(format!("{step} {}", file.display()));
        plan.set_text(file, new)?;
    }
    Ok(())
}

fn has_comments(plan: &mut Plan, file: &Path) -> Result<bool> {
    Ok(serde_json::from_str::<Value>(&plan.text(file)?.unwrap_or_default()).is_err())
}
