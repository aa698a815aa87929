#![no_main]

use syntaur_fuzz::judge;
use syntaur_hooks::effects::Action;
use syntaur_hooks::effects::patch::Dialect;

libfuzzer_sys::fuzz_target!(|text: &str| {
    for dialect in [Dialect::Codex, Dialect::OpenCode] {
        judge(&Action::Patch(text.to_owned(), dialect));
    }
});
