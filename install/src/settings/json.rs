use jsonc_parser::cst::{CstInputValue, CstObject, CstObjectProp, CstRootNode};
use serde_json::Value;
use syntaur_core::hosts::settings_file::JSON_SYNTAX;

use super::Edit;

/// Returns the edited text, or `None` if something of another type is in the way.
pub fn edit(text: &str, keys: &[String], edit: Edit) -> Option<String> {
    let root = CstRootNode::parse(text, &JSON_SYNTAX).ok()?;
    let (key, parents) = keys.split_last()?;
    let mut object = root.object_value_or_create()?;
    for parent in parents {
        object = match last_named(&object, parent) {
            Some(found) => found.object_value()?,
            None => object.object_value_or_create(parent)?,
        };
    }
    match (edit, last_named(&object, key)) {
        (Edit::Set(value), Some(property)) => property.set_value(input(value)),
        (Edit::Set(value), None) => drop(object.append(key, input(value))),
        (Edit::Push(value), Some(list)) => drop(list.array_value()?.append(input(value))),
        (Edit::Push(value), None) => drop(object.array_value_or_create(key)?.append(input(value))),
        (Edit::Remove, property) => property?.remove(),
        (Edit::RemoveItem(value), list) => {
            let mut items = list?.array_value()?.elements().into_iter();
            items.rfind(|item| item.to_serde_value().as_ref() == Some(value))?.remove();
        }
    }
    Some(root.to_string())
}

/// Of a key that is given twice, the hosts read the last.
fn last_named(object: &CstObject, key: &str) -> Option<CstObjectProp> {
    let is_named = |property: &CstObjectProp| {
        property.name().is_some_and(|name| name.decoded_value().is_ok_and(|name| name == key))
    };
    object.properties().into_iter().rfind(is_named)
}

fn input(value: &Value) -> CstInputValue {
    match value {
        Value::Null => CstInputValue::Null,
        Value::Bool(flag) => CstInputValue::Bool(*flag),
        Value::Number(number) => CstInputValue::Number(number.to_string()),
        Value::String(text) => CstInputValue::String(text.clone()),
        Value::Array(items) => CstInputValue::Array(items.iter().map(input).collect()),
        Value::Object(pairs) => CstInputValue::Object(
            pairs.iter().map(|(key, value)| (key.clone(), input(value))).collect(),
        ),
    }
}
