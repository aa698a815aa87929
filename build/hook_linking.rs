//! Links the hook so that it starts quickly, since starting is most of what a call costs.
//!
//! Toolchains differ, so each step is taken only if a trial program links and runs with it.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

/// The shared libraries that Rust's standard library asks for.
const SYSTEM_LIBRARIES: [&str; 7] = ["c", "dl", "gcc_s", "m", "pthread", "rt", "util"];
const STATIC_LIBRARIES: &str =
    "GROUP(-l:libc.a -l:libm.a -l:libpthread.a -l:libdl.a -l:librt.a -l:libgcc_eh.a -l:libgcc.a)\n";
/// Threads and unwinding are what a poor static link breaks.
const TRIAL: &str =
    "fn main() { assert!(std::thread::spawn(|| panic!()).join().map(|()| 0).is_err()) }\n";

const NOT_STATIC: &str = "it could not be linked statically, so every call starts the dynamic \
    loader. Install the C library's libc.a (glibc-static on Fedora), then Syntaur again";
const NOT_LAID_OUT: &str = "the linker would not put its usual code side by side. Install Syntaur \
    again with lld or GNU ld";

fn setting(name: &str) -> String {
    env::var(name).unwrap_or_default()
}

#[derive(Default)]
pub struct Linking {
    pub arguments: Vec<String>,
    /// What `doctor` says of a hook that is slower than it could be.
    pub why_slow: Option<&'static str>,
}

pub fn choose() -> Linking {
    if setting("PROFILE") != "release" {
        let why_slow = Some("it is a debug build. Install Syntaur without `--debug`");
        return Linking { why_slow, ..Linking::default() };
    } else if setting("CARGO_CFG_TARGET_OS") != "linux" {
        return Linking::default();
    }
    let dir = PathBuf::from(setting("OUT_DIR"));
    let layout = format!("{}/build/hook-layout.ld", setting("CARGO_MANIFEST_DIR"));
    let steps = [(without_loader(&dir), NOT_STATIC), (vec!["-T".into(), layout], NOT_LAID_OUT)];
    let mut linking = Linking::default();
    for (step, why_slow_without) in steps {
        let with_step = [linking.arguments.clone(), step].concat();
        if runs_with(&with_step, &dir) {
            linking.arguments = with_step;
        } else {
            linking.why_slow = linking.why_slow.or(Some(why_slow_without));
        }
    }
    linking
}

/// `crt-static` cannot be set for one executable from here. So the linker finds, under each shared
/// library's name, a script that names the static ones.
fn without_loader(dir: &Path) -> Vec<String> {
    for name in SYSTEM_LIBRARIES {
        fs::write(dir.join(format!("lib{name}.so")), STATIC_LIBRARIES)
            .expect("OUT_DIR is writable");
    }
    // At a fixed address its tables need no relocation, which would copy fifty pages in each call.
    vec!["-static".into(), "-no-pie".into(), format!("-L{}", dir.display())]
}

fn runs_with(arguments: &[String], dir: &Path) -> bool {
    let (source, program) = (dir.join("trial.rs"), dir.join("trial"));
    fs::write(&source, TRIAL).expect("OUT_DIR is writable");
    let mut rustc = Command::new(setting("RUSTC"));
    rustc.arg(&source).arg("-o").arg(&program).args(["--cap-lints=allow", "--target"]);
    rustc.arg(setting("TARGET"));
    rustc.args(setting("CARGO_ENCODED_RUSTFLAGS").split_terminator('\x1f'));
    rustc.args(env::var("RUSTC_LINKER").map(|linker| format!("-Clinker={linker}")));
    rustc.args(arguments.iter().map(|argument| format!("-Clink-arg={argument}")));
    let succeeds = |command: &mut Command| command.output().is_ok_and(|run| run.status.success());
    succeeds(&mut rustc) && succeeds(&mut Command::new(program))
}
