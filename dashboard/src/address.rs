//! Where the dashboard is, and the token that lets its user in.

use std::io;
use std::net::{Ipv4Addr, TcpStream};
use std::path::PathBuf;

use syntaur_core::error::{Advice, IoContext, Optional};
use syntaur_core::sys::env::Env;
use syntaur_core::sys::files::{self, Batch, Lock, LockWait};
use syntaur_core::sys::platform::Access;
use syntaur_core::{Error, Result};

pub const DEFAULT_PORT: u16 = 4800;
const MIN_TOKEN_LEN: usize = 32;

#[derive(Debug)]
pub struct Address {
    pub port: u16,
    pub token: String,
}

impl Address {
    pub(crate) fn new(env: &Env, port: u16) -> Result<Self> {
        Ok(Self { port, token: token(env)? })
    }

    /// Returns the address of the dashboard that is running on `port`, or else of the one that was
    /// started last.
    pub fn of_running(env: &Env, port: Option<u16>) -> Result<Self> {
        let token = token(env)?;
        // A sandbox may forbid the connection, which says nothing about the server.
        let may_be_open = |port: &u16| {
            let outcome = TcpStream::connect((Ipv4Addr::LOCALHOST, *port));
            !outcome.is_err_and(|error| error.kind() == io::ErrorKind::ConnectionRefused)
        };
        let port = port.or_else(|| announced(env)).filter(may_be_open).ok_or_else(|| {
            let hint = "start one with `syntaur dashboard`, or name its port with --port N";
            Error::refused("no dashboard is running", Advice::terminal(hint))
        })?;
        Ok(Self { port, token })
    }

    /// The URL names 127.0.0.1 because cookies ignore ports: on `localhost`, dev servers would get
    /// ours.
    pub fn url(&self) -> String {
        format!("http://127.0.0.1:{}/?token={}", self.port, self.token)
    }

    pub fn open_in_browser(&self) -> io::Result<()> {
        open::that_detached(self.url())
    }

    /// Records the port, by which `--print-url` finds the running dashboard.
    pub(crate) fn announce(&self, env: &Env) -> Result<()> {
        let mut batch = Batch::default();
        batch.generated(&port_file(env), &self.port.to_string())?;
        batch.commit()
    }

    pub(crate) fn withdraw(&self, env: &Env) {
        if announced(env) == Some(self.port) {
            let _ = files::remove(&port_file(env));
        }
    }
}

fn port_file(env: &Env) -> PathBuf {
    env.store_root().join("dashboard-port")
}

fn announced(env: &Env) -> Option<u16> {
    files::read(&port_file(env)).ok()?.trim().parse().ok()
}

fn token_file(env: &Env) -> PathBuf {
    env.config_home().join("syntaur/dashboard-token")
}

fn token_in(text: &str) -> Option<&str> {
    let token = text.trim_start_matches(files::BOM).trim();
    let is_plain = token.bytes().all(|byte| byte.is_ascii_alphanumeric());
    (token.len() >= MIN_TOKEN_LEN && is_plain).then_some(token)
}

/// Reads the token as it is now, so that deleting its file signs everybody out at once.
pub(crate) fn current_token(env: &Env) -> Option<String> {
    token_in(&files::read(&token_file(env)).ok()?).map(str::to_owned)
}

/// Reads the token, or makes it on first use. It is not in the store, which sandboxed agents may
/// write to.
fn token(env: &Env) -> Result<String> {
    let path = token_file(env);
    let dir = path.parent().unwrap_or(&path);
    files::create_dirs(dir)?;
    let _lock = Lock::acquire(dir, LockWait::Unlimited)?;
    if let Some(text) = files::read(&path).optional()? {
        let Some(token) = token_in(&text) else {
            return Err(Error::refused(
                format!("{} does not hold a token", path.display()),
                "delete the file, and a new token is made",
            ));
        };
        std::fs::set_permissions(&path, Access::Private.permissions()).cannot("protect", &path)?;
        return Ok(token.to_owned());
    }
    let random = || getrandom::u64().map_err(io::Error::other).cannot("make", &path);
    let token = format!("{:016x}{:016x}{:016x}", random()?, random()?, random()?);
    let mut batch = Batch::default();
    batch.source_with(&path, &token, Access::Private)?;
    batch.commit()?;
    Ok(token)
}
