//! Where the dashboard is, and the token that lets its user in.

use std::io;
use std::path::PathBuf;

use syntaur_core::error::{IoContext, Optional};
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

    /// Returns the address on `port`, or else on the running dashboard's port, or else on the
    /// default.
    pub fn of_running(env: &Env, port: Option<u16>) -> Result<Self> {
        Self::new(env, port.or_else(|| announced(env)).unwrap_or(DEFAULT_PORT))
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

/// Reads the token, or makes it on first use. It is not in the store, which sandboxed agents may
/// write to.
fn token(env: &Env) -> Result<String> {
    let dir = env.config_home().join("syntaur");
    let path = dir.join("dashboard-token");
    files::create_dirs(&dir)?;
    let _lock = Lock::acquire(&dir, LockWait::Unlimited)?;
    if let Some(text) = files::read(&path).optional()? {
        let token = text.trim_start_matches(files::BOM).trim();
        if token.len() < MIN_TOKEN_LEN || !token.bytes().all(|byte| byte.is_ascii_alphanumeric()) {
            return Err(Error::refused(
                format!("{} does not hold a token", path.display()),
                "delete the file, and a new token is made",
            ));
        }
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
