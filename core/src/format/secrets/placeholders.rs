//! Telling a credential from what stands in for one.

const SAMPLE_WORDS: &str = "example sample placeholder your dummy fake redacted changeme replace \
                            xxxx insert mock notreal apikey keyhere tokenhere";

/// Says whether `value` only stands in for a credential. It is strict enough for a value in a
/// provider's shape, since it mistakes fewer than one random key in 10,000.
pub fn is_placeholder(value: &str) -> bool {
    let (bytes, lower) = (value.as_bytes(), value.to_ascii_lowercase());
    // A short word turns up by chance in a long key, though hardly all in one letter case.
    let is_said = |word: &str| {
        lower.contains(word)
            && (word.len() > 5
                || value.contains(word)
                || value.contains(&word.to_ascii_uppercase()))
    };
    let is_masked = bytes.windows(7).any(|run| run.iter().all(|byte| *byte == run[0]));
    let counted = lower.as_bytes().windows(3).filter(|run| counts_up(run)).count();
    SAMPLE_WORDS.split(' ').any(is_said)
        || is_masked
        || counted * 2 >= bytes.len()
        // The hook puts a control character where part of a command's text is unknown.
        || value.contains(char::is_control)
}

fn counts_up(run: &[u8]) -> bool {
    run.windows(2).all(|pair| pair[0].wrapping_add(1) == pair[1])
}

/// Writes `value` in lower case, with letters in place of the digits and signs that imitate them.
pub fn spelt_out(value: &str) -> String {
    let letter = |sign: char| match sign {
        '0' => 'o',
        '1' | '!' => 'i',
        '3' => 'e',
        '4' | '@' => 'a',
        '5' | '$' => 's',
        _ => sign.to_ascii_lowercase(),
    };
    value.chars().map(letter).collect()
}

/// Says whether `value` is cut short, counts up, or says what it is.
pub fn is_made_up_by_hand(value: &str) -> bool {
    let spelt = spelt_out(value);
    ["secret", "passw", "sensitive", "token", "..."].iter().any(|word| spelt.contains(word))
        || value.as_bytes().windows(6).any(counts_up)
}

/// Says whether `value` looks random. Words, even in camel case, change between capitals, small
/// letters and digits far less often.
pub fn is_random(value: &str) -> bool {
    let class = |byte: &u8| (byte.is_ascii_digit(), byte.is_ascii_lowercase());
    let letters: Vec<_> =
        value.as_bytes().iter().filter(|byte| byte.is_ascii_alphanumeric()).map(class).collect();
    let is_change = |pair: &&[(bool, bool)]| {
        pair[0] != pair[1] && (pair[0], pair[1]) != ((false, false), (false, true))
    };
    letters.windows(2).filter(is_change).count() * 9 >= letters.len() * 2
}
