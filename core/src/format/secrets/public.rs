//! Keys that have a credential's shape, but are made to be shipped to every browser.

use super::Secret;

/// How far from a key the rest of its configuration may stand.
const REACH_BYTES: usize = 800;
/// The names under which Firebase's web, Android, iOS and Flutter configurations hold the key.
const FIREBASE_KEY_NAMES: [&str; 3] = ["apikey", "currentkey", "keyapikeykeystring"];
/// Fields that only those configurations have.
const FIREBASE_FIELDS: [&str; 6] = [
    "authdomain",
    "messagingsenderid",
    "firebaseapp.com",
    "mobilesdk_app_id",
    "gcm_sender_id",
    "firebaseoptions",
];

/// Lowers a Google API key to a doubt where its place shows that it only names a project.
pub fn reconsider(text: &str, secret: Secret) -> Secret {
    if !text[secret.value.clone()].starts_with("AIza") {
        return secret;
    }
    let before = &text[text.floor_char_boundary(secret.at.saturating_sub(REACH_BYTES))..secret.at];
    let after = &text[secret.value.end..text.floor_char_boundary(secret.value.end + REACH_BYTES)];
    let label = label_at_end_of(before);
    let around = format!("{before}{after}").to_ascii_lowercase();
    let is_firebase = label.contains("firebase")
        || FIREBASE_KEY_NAMES.contains(&&*label)
            && FIREBASE_FIELDS.iter().any(|field| around.contains(field));
    if is_firebase || label.contains("mapsgoogleapiscommapsapijs") {
        let what = "a Google API key for browsers, which is safe only if it is restricted";
        return Secret::guess(secret.at, secret.value, what);
    }
    secret
}

/// Gives the letters of the name that a value is assigned to, in lower case.
fn label_at_end_of(before: &str) -> String {
    // A property list has the name on the line above the value.
    let start = if before.ends_with("<string>") {
        before.rfind("<key>")
    } else {
        before.rfind(['\n', '{', ',', ';'])
    };
    let label = before[start.unwrap_or(0)..].chars();
    label.filter(char::is_ascii_alphabetic).map(|letter| letter.to_ascii_lowercase()).collect()
}
