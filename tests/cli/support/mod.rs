//! A throwaway home with a store and two repositories.

mod agent;
mod branches;
mod run;

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, SystemTime};

pub use agent::{Agent, Answer};
pub use branches::tree;
pub use run::{Finished, Run};
use serde_json::Value;

pub const FIXTURES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures");

/// One of our executables. `SYNTAUR_BIN` names a folder with another build of them.
pub fn executable(name: &str) -> PathBuf {
    let built = Path::new(env!("CARGO_BIN_EXE_syntaur")).parent().unwrap();
    std::env::var_os("SYNTAUR_BIN").map_or(built.into(), PathBuf::from).join(name)
}

pub struct World {
    pub root: PathBuf,
    pub home: PathBuf,
    _cleanup: tempfile::TempDir,
}

impl World {
    /// Not under /tmp, where every agent may write. The home has a space in its name.
    pub fn empty() -> Self {
        let dir = tempfile::Builder::new().prefix("syntaur-test-").tempdir_in("/var/tmp").unwrap();
        Self::inside(dir, "my home")
    }

    /// Uses `dir` as the root, and removes it at the end.
    pub fn inside(dir: tempfile::TempDir, home: &str) -> Self {
        let root = dir.path().canonicalize().unwrap();
        let world = Self { home: root.join(home), root, _cleanup: dir };
        fs::create_dir_all(world.path("app")).unwrap();
        world
    }

    /// Mission `billing` with the pending assignments `schema` and `api`, and repositories `app`
    /// and `other`.
    pub fn new() -> Self {
        let world = Self::empty();
        for repository in ["app", "other"] {
            world.write(&format!("{repository}/README.md"), "hello\n");
            world.git(repository, "init -q -b main --template=");
        }
        world.ok("init");
        // Work that is created outside a repository can be taken into either.
        world.cli("create-mission Billing").dir("").ok();
        world.cli("create-assignment Schema --mission billing").dir("").ok();
        world.cli("create-assignment API --mission billing").dir("").ok();
        world
    }

    /// A path in the home. `@` stands for the mission's folder, `@schema` for an assignment's.
    pub fn path(&self, name: &str) -> PathBuf {
        let mission = self.home.join(".syntaur/missions/billing");
        match (name.strip_prefix("@/"), name.strip_prefix('@')) {
            (Some(file), _) => mission.join(file),
            (None, Some(assignment)) => mission.join("assignments").join(assignment),
            (None, None) => self.home.join(name),
        }
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap_or_else(|error| panic!("{name}: {error}"))
    }

    pub fn read_json(&self, name: &str) -> Value {
        serde_json::from_str(&self.read(name)).unwrap()
    }

    pub fn exists(&self, name: &str) -> bool {
        self.path(name).symlink_metadata().is_ok()
    }

    pub fn write(&self, name: &str, text: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), text).unwrap();
    }

    #[track_caller]
    pub fn replace(&self, name: &str, old: &str, new: &str) {
        let text = self.read(name);
        assert!(text.contains(old), "{name} lacks {old:?}:\n{text}");
        self.write(name, text.replacen(old, new, 1));
    }

    pub fn write_script(&self, name: &str, lines: &str) {
        self.write(name, format!("#!/bin/sh\n{lines}\n"));
        fs::set_permissions(self.path(name), fs::Permissions::from_mode(0o755)).unwrap();
    }

    /// A line of shell, from the user's terminal in `app`.
    pub fn shell(&self, line: &str) -> Run {
        let mut command = self.command("sh");
        command.args(["-c", line]);
        Run::new(command, &self.home)
    }

    pub fn link(&self, name: &str, target: impl AsRef<Path>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::os::unix::fs::symlink(target, self.path(name)).unwrap();
    }

    /// The frontmatter, by a YAML parser that is not ours.
    pub fn front(&self, name: &str) -> Value {
        let text = self.read(name);
        serde_yaml::from_str(text["---\n".len()..].split("\n---").next().unwrap()).unwrap()
    }

    pub fn command(&self, program: impl AsRef<std::ffi::OsStr>) -> Command {
        let mut command = Command::new(program);
        let ours = executable("").display().to_string();
        command
            .env_clear()
            .current_dir(self.path("app"))
            .env("HOME", &self.home)
            .env("SHELL", "/bin/bash")
            .env("USER", "dev");
        command.env("PATH", format!("{}/bin:{ours}:/usr/bin:/bin", self.root.display()));
        command.env("GIT_CONFIG_NOSYSTEM", "1");
        command
    }

    /// `syntaur` with the words of `line`, from the user's terminal in `app`.
    pub fn cli(&self, line: &str) -> Run {
        let mut command = self.command(executable("syntaur"));
        command.args(shlex::split(line).unwrap());
        Run::new(command, &self.home)
    }

    #[track_caller]
    pub fn ok(&self, line: &str) -> String {
        self.cli(line).ok()
    }

    #[track_caller]
    pub fn fails(&self, line: &str) -> String {
        self.cli(line).fails()
    }

    #[track_caller]
    pub fn json(&self, line: &str) -> Value {
        self.cli(line).json()
    }

    #[track_caller]
    pub fn git(&self, dir: &str, line: &str) -> String {
        let mut command = self.command("git");
        command.args(["-c", "user.name=Dev", "-c", "user.email=dev@example.com"]);
        command.args(shlex::split(line).unwrap());
        Run::new(command, &self.home).dir(dir).ok()
    }

    pub fn commit(&self, dir: &str) {
        self.git(dir, "add -A");
        self.git(dir, "commit -qm work");
    }

    /// Writes the project's hooks.yaml in `app`, and trusts it.
    pub fn trust(&self, settings: &str) {
        self.write("app/.syntaur/hooks.yaml", settings);
        self.ok("trust --yes");
    }

    pub fn configure(&self, settings: &str) {
        self.write(".config/syntaur/hooks.yaml", settings);
    }

    pub fn claude(&self, id: &str) -> Agent<'_> {
        Agent::new(self, "claude", id)
    }

    pub fn codex(&self, id: &str) -> Agent<'_> {
        Agent::new(self, "codex", id)
    }

    /// Every file under `dir`, with its bytes and when it was last written.
    pub fn snapshot(&self, dir: &str) -> BTreeMap<PathBuf, (Vec<u8>, SystemTime)> {
        self.await_snapshots();
        let entry = |path: PathBuf| {
            let state = (
                fs::read(&path).unwrap_or_default(),
                path.symlink_metadata().unwrap().modified().unwrap(),
            );
            (path, state)
        };
        files_under(&self.path(dir)).into_iter().map(entry).collect()
    }

    /// Waits for the snapshots that the hook has asked for.
    pub fn await_snapshots(&self) {
        for list in files_under(&self.path(".syntaur/state/snapshot-requests")) {
            let _ = fs::File::open(list).and_then(|list| list.lock());
        }
    }

    /// Makes a session's files look as if nothing had happened for this long.
    pub fn silence(&self, id: &str, minutes: u64) {
        let dir = self.path(".syntaur/state/sessions").join(id);
        for path in files_under(&dir).into_iter().chain([dir]) {
            let then = SystemTime::now() - Duration::from_secs(minutes * 60);
            fs::File::open(path).unwrap().set_modified(then).unwrap();
        }
    }

    pub fn database(&self) -> rusqlite::Connection {
        rusqlite::Connection::open(self.path(".syntaur/syntaur.db")).unwrap()
    }

    /// Each row as `id assignment status`, straight from the database.
    pub fn rows(&self) -> Vec<String> {
        let sql = "SELECT session_id || ' ' || coalesce(assignment_slug, '-') || ' ' || status FROM sessions ORDER BY 1";
        let database = self.database();
        let mut rows = database.prepare(sql).unwrap();
        rows.query_map([], |row| row.get(0)).unwrap().map(Result::unwrap).collect()
    }

    #[track_caller]
    pub fn holder(&self, slug: &str) -> Value {
        self.json(&format!("show {slug}"))["claim"]["sessionId"].clone()
    }
}

impl Drop for World {
    fn drop(&mut self) {
        self.await_snapshots();
    }
}

pub fn files_under(dir: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(dir).into_iter().flatten().map(Result::unwrap);
    let expand = |entry: fs::DirEntry| {
        if entry.file_type().unwrap().is_dir() {
            files_under(&entry.path())
        } else {
            vec![entry.path()]
        }
    };
    let mut files: Vec<_> = entries.flat_map(expand).collect();
    files.sort();
    files
}

/// Waits for something that another process does. The limit is there only to end a failing test.
#[track_caller]
pub fn eventually<T>(mut probe: impl FnMut() -> Option<T>) -> T {
    for _ in 0..3000 {
        if let Some(found) = probe() {
            return found;
        }
        std::thread::sleep(Duration::from_millis(20));
    }
    panic!("it never happened");
}

/// In the shape of a real one, and put together here so that no file holds it.
pub fn fake_token() -> String {
    ["gh", "p_", "Zk3Q9vB1xT7m", "R4nW8cY2hL6d", "F0sJ5gP1aE9u"].concat()
}

/// One field of each object in a JSON array.
pub fn column(rows: &Value, field: &str) -> Vec<String> {
    let cell =
        |row: &Value| row[field].as_str().map_or_else(|| row[field].to_string(), str::to_owned);
    rows.as_array().unwrap().iter().map(cell).collect()
}

#[track_caller]
pub fn assert_has(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "{part:?} is not in:\n{text}");
    }
}

/// A snapshot with times and ids taken out.
macro_rules! assert_text {
    ($($arguments:tt)*) => {
        insta::with_settings!({filters => vec![
            (r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?Z", "[time]"),
            (r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}", "[id]"),
        ], omit_expression => true}, { insta::assert_snapshot!($($arguments)*) })
    };
}
pub(crate) use assert_text;
