//! Credentials of every provider, made at run time.

use super::providers::{Alphabet, INTRODUCED, PREFIXED};

const PLAIN: &str = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789";
const KEYS_PER_SHAPE: usize = 2000;

/// Lists each kind of credential as its lead, and the letters and the length of its body.
fn shapes() -> Vec<(String, String, usize)> {
    let letters = |alphabet| match alphabet {
        Alphabet::Capitals => format!("{}234567", &PLAIN[..26]),
        Alphabet::Hex => "abcdef0123456789".to_owned(),
        Alphabet::Plain => PLAIN.to_owned(),
        Alphabet::UrlSafe => format!("{PLAIN}-_"),
    };
    let listed = PREFIXED.iter().chain(INTRODUCED).flat_map(|&(_, leads, alphabet, least, _)| {
        leads.split(' ').map(move |lead| (lead.to_owned(), letters(alphabet), least))
    });
    let others = [
        ("aws_secret_access_key = ".to_owned(), format!("{PLAIN}+/"), 40),
        ("AccountKey=".to_owned(), format!("{PLAIN}+/"), 88),
        ("bot7301945826:AA".to_owned(), letters(Alphabet::UrlSafe), 33),
    ];
    listed.chain(others).collect()
}

fn is_denied(lead: &str, body: &str) -> bool {
    let text = format!("+{lead}{body}\n");
    super::find(&text, 0..text.len()).iter().any(|secret| secret.is_certain)
}

#[test]
fn hardly_any_random_credential_is_taken_for_a_placeholder() {
    let mut state = 0x9e37_79b9_7f4a_7c15_u64;
    let mut pick = |letters: &str| {
        state ^= state << 13;
        state ^= state >> 7;
        state ^= state << 17;
        char::from(letters.as_bytes()[(state >> 32) as usize % letters.len()])
    };
    let (shapes, mut lost) = (shapes(), 0);
    for (lead, letters, length) in &shapes {
        let mut body = || (0..*length).map(|_| pick(letters)).collect::<String>();
        let missed = (0..KEYS_PER_SHAPE).filter(|_| !is_denied(lead, &body())).count();
        assert!(missed <= 2, "{lead}: {missed} missed");
        lost += missed;
    }
    let made = shapes.len() * KEYS_PER_SHAPE;
    assert!(lost * 10_000 <= made, "{lost} of {made} missed");
}

#[test]
fn the_exact_shape_is_enough_unless_it_is_masked() {
    for (lead, letters, length) in shapes() {
        for group in ["a1B2", "aB3dE5", "deadbeef", "3f9a0c71e4", "Q7ZP", "xxxx", "0"] {
            let body: String = group.chars().cycle().take(length).collect();
            if body.chars().all(|letter| letters.contains(letter)) {
                assert_eq!(
                    is_denied(&lead, &body),
                    !["xxxx", "0"].contains(&group),
                    "{lead}{body}"
                );
            }
        }
    }
}

#[test]
fn a_credential_is_found_wherever_it_stands() {
    let body = "Q7ZP".repeat(4);
    for line in [format!("AKIA{body}"), format!("Api_Key\" : '{body}'")] {
        for (before, after) in (0..200).flat_map(|before| [(before, 0), (before, 99)]) {
            let text = format!("{} {line}{}", &"word ".repeat(40)[..before], " ".repeat(after));
            let found = super::find(&text, 0..text.len());
            let sign = line.find(':').unwrap_or(0);
            assert_eq!(
                found.iter().map(|secret| secret.at).collect::<Vec<_>>(),
                [before + 1 + sign]
            );
        }
    }
}

/// Makes a random-looking text at run time, so that this file holds no credential.
fn random(length: usize) -> String {
    "Zk3Q9vB1xT7mR4nW8cY2hL6dF0sJ5gP1aE9u".chars().cycle().take(length).collect()
}

#[test]
fn redaction_takes_out_every_kind_and_leaves_the_rest() {
    let key = format!("-----BEGIN PRIVATE KEY-----\n{0}\n{0}\n", random(64));
    for (text, expected) in [
        (format!("ghp_{0} and ghp_{0}.", random(36)), "[credential] and [credential]."),
        (format!("https://ann:{}@acme.io/a", random(14)), "https://ann:[credential]@acme.io/a"),
        (format!("API_TOKEN={} make", random(30)), "API_TOKEN=[credential] make"),
        (format!("Bearer {}!", random(30)), "Bearer [credential]!"),
        (key + "-----END", "-----BEGIN PRIVATE KEY-----\n[credential]-----END"),
        ("nothing to hide".to_owned(), "nothing to hide"),
    ] {
        assert_eq!(super::redacted(&text), expected);
    }
}

#[test]
fn a_google_key_is_certain_unless_its_place_makes_it_public() {
    for (text, is_certain) in [
        ("{\n  apiKey: 'KEY',\n  authDomain: 'shop.example'\n}", false),
        ("{\"messagingSenderId\":\"1\",\"apiKey\":\"KEY\"}", false),
        ("VITE_FIREBASE_API_KEY=KEY", false),
        ("\"mobilesdk_app_id\": \"1\",\n\"api_key\": [{ \"current_key\": \"KEY\" }]", false),
        ("<key>API_KEY</key>\n<string>KEY</string>\n<key>GCM_SENDER_ID</key>", false),
        ("<script src=\"https://maps.googleapis.com/maps/api/js?key=KEY\">", false),
        ("FIREBASE_AUTHDOMAIN=shop.firebaseapp.com\nGEMINI_API_KEY=KEY", true),
        ("new GoogleGenAI({ apiKey: 'KEY' })", true),
    ] {
        let with_key = text.replace("KEY'", "#'").replace("KEY\"", "#\"").replace("=KEY", "=#");
        let with_key = with_key.replace(">KEY", ">#").replace('#', &format!("AIza{}", random(35)));
        let found = super::find(&with_key, 0..with_key.len());
        assert_eq!(
            found.iter().map(|it| it.is_certain).collect::<Vec<_>>(),
            [is_certain],
            "{text}"
        );
    }
}
