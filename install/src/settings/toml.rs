use serde::Serialize;
use serde_json::Value;
use syntaur_core::sys::files::newline_of;
use toml_edit::{Array, DocumentMut, Item, Table, TableLike};

use super::Edit;

/// Returns the edited text, or `None` if something of another type is in the way.
pub fn edit(text: &str, keys: &[String], edit: Edit) -> Option<String> {
    let mut document: DocumentMut = text.replace("\r\n", "\n").parse().ok()?;
    let (key, parents) = keys.split_last()?;
    let mut table: &mut dyn TableLike = document.as_table_mut();
    for parent in parents {
        if !table.contains_key(parent) {
            let mut new = Table::new();
            new.set_implicit(true);
            table.insert(parent, Item::Table(new));
        }
        table = table.get_mut(parent)?.as_table_like_mut()?;
    }
    let mut orphaned_comments = None;
    match edit {
        Edit::Set(value) => {
            let mut new = input(value)?;
            if let Some(old) = table.get_mut(key).and_then(Item::as_value_mut) {
                *new.decor_mut() = old.decor().clone();
                *old = new;
            } else {
                table.insert(key, Item::Value(new));
            }
        }
        Edit::Push(value) => table
            .entry(key)
            .or_insert(toml_edit::value(Array::new()))
            .as_array_mut()?
            .push(input(value)?),
        Edit::Remove => orphaned_comments = comments_above(&table.remove(key)?),
        Edit::RemoveItem(value) => {
            let items = table.get_mut(key)?.as_array_mut()?;
            let index =
                items.iter().position(|item| item.as_str().is_some_and(|text| value == text))?;
            items.remove(index);
        }
    }
    let edited = document.to_string() + &orphaned_comments.unwrap_or_default();
    Some(edited.replace('\n', newline_of(text)))
}

fn input(value: &Value) -> Option<toml_edit::Value> {
    value.serialize(toml_edit::ser::ValueSerializer::new()).ok()
}

/// To the parser, the user's comments above a table of ours are part of that table.
fn comments_above(item: &Item) -> Option<String> {
    let prefix = item.as_table()?.decor().prefix()?.as_str()?;
    prefix.contains('#').then(|| prefix.to_owned())
}
