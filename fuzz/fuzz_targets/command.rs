#![no_main]

use syntaur_fuzz::{judge, judge_in};
use syntaur_hooks::effects::Action;

libfuzzer_sys::fuzz_target!(|text: &str| {
    judge(&Action::Shell(text.to_owned()));
    judge_in("zsh", &Action::Shell(text.to_owned()));
    judge(&Action::PowerShell(text.to_owned()));
});
