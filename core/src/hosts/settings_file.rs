//! Reading the hosts' settings files, JSON with comments or TOML, into one shape.

use std::path::Path;

use jsonc_parser::ParseOptions;
use serde_json::Value;

use crate::error::{Error, Optional, Result};
use crate::sys::files;

/// The JSON syntax that hosts accept. A file that is broken beyond that is refused, not repaired.
pub const JSON_SYNTAX: ParseOptions = ParseOptions {
    allow_comments: true,
    allow_trailing_commas: true,
    allow_loose_object_property_names: false,
    allow_missing_commas: false,
    allow_single_quoted_strings: false,
    allow_hexadecimal_numbers: false,
    allow_unary_plus_numbers: false,
    allow_bare_decimal_point_numbers: false,
    allow_non_finite_numbers: false,
    allow_extended_string_escapes: false,
};

pub fn is_toml(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("toml"))
}

/// Parses the text as TOML or JSON, by the file's extension. An empty JSON file is null.
pub fn parse(path: &Path, text: &str) -> Result<Value> {
    let text = text.trim_start_matches(files::BOM);
    if is_toml(path) {
        return toml_edit::de::from_str(text).map_err(|error| {
            let line = files::line_at(text.as_bytes(), error.span().map_or(0, |span| span.start));
            Error::malformed(path, line, format!("not valid TOML: {}", error.message()))
        });
    }
    jsonc_parser::parse_to_serde_value(text, &JSON_SYNTAX).map_err(|error| {
        Error::malformed(path, error.line_display(), format!("not valid JSON: {}", error.kind()))
    })
}

/// Reads a settings file. A missing one is null.
pub fn read(path: &Path) -> Result<Value> {
    files::read(path).optional()?.map_or(Ok(Value::Null), |text| parse(path, &text))
}
