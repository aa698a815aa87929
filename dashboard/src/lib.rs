//! The dashboard: a server on loopback over `syntaur-core`, with its pages embedded.

mod address;
mod api;
mod call;
mod failure;
mod gate;
mod index;
mod live;
mod markdown;
mod pages;
mod platform;
mod watch;

use std::io::{self, ErrorKind};
use std::net::{Ipv4Addr, TcpListener};
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

pub use address::Address;
use axum::routing::get;
use axum::serve::ListenerExt;
use axum::{Router, middleware};
use syntaur_core::error::IoContext;
use syntaur_core::store::Store;
use syntaur_core::store::sessions::Actor;
use syntaur_core::sys::env::Env;
use syntaur_core::sys::files;
use syntaur_core::{Error, Result};
use tokio::sync::broadcast;

/// What every request, and the watcher, work with.
struct Shared {
    env: Env,
    missions_dir: PathBuf,
    address: Address,
    index: index::Index,
    events: broadcast::Sender<live::Event>,
    /// Why changes to files are not noticed, if they are not.
    watch_notice: OnceLock<String>,
}

impl Shared {
    /// Opens the store afresh for each job, so that it has the current config.md and warnings of
    /// its own.
    fn store(&self) -> Result<Store> {
        // Only the user has the token, even if an agent started the server for them.
        Ok(Store::open(&self.env, Some(&self.missions_dir))?.acting_as(Actor::user(&self.env)))
    }
}

pub struct Dashboard {
    listener: TcpListener,
    shared: Arc<Shared>,
}

impl Dashboard {
    pub fn bind(env: Env, store: &Store, port: Option<u16>) -> Result<Self> {
        let listener = listen(port.unwrap_or(address::DEFAULT_PORT))?;
        let bound = listener.local_addr().cannot("listen on", Path::new("loopback"))?;
        files::create_dirs(store.root())?;
        files::create_dirs(&store.missions_dir)?;
        let shared = Shared {
            address: Address::new(&env, bound.port())?,
            env,
            missions_dir: store.missions_dir.to_path_buf(),
            index: index::Index::default(),
            events: broadcast::Sender::new(live::BACKLOG),
            watch_notice: OnceLock::new(),
        };
        store.or_warn(shared.address.announce(&shared.env));
        Ok(Self { listener, shared: Arc::new(shared) })
    }

    pub fn address(&self) -> &Address {
        &self.shared.address
    }

    /// Serves until the process is told to stop. `warn` hears if files cannot be watched.
    pub fn serve(self, warn: fn(&str)) -> Result<()> {
        let Self { listener, shared } = self;
        watch::start(&shared, warn);
        let app = Router::new()
            .nest("/api", api::routes())
            .route("/ws", get(live::connect))
            .fallback(get(pages::serve))
            .layer(middleware::from_fn_with_state(shared.clone(), gate::admit))
            .with_state(shared.clone());
        // One thread moves bytes; whatever touches the store runs on the blocking pool.
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
        let served = runtime.and_then(|runtime| runtime.block_on(run(listener, app)));
        shared.address.withdraw(&shared.env);
        served.cannot("serve", Path::new("the dashboard"))
    }
}

fn listen(port: u16) -> Result<TcpListener> {
    TcpListener::bind((Ipv4Addr::LOCALHOST, port)).map_err(|error| match error.kind() {
        ErrorKind::AddrInUse => Error::refused(
            format!("port {port} is already in use"),
            "if the dashboard is running, `syntaur dashboard --print-url` gives its address; \
             otherwise choose another port with --port N",
        ),
        _ => Error::refused(
            format!("cannot listen on port {port}: {error}"),
            "choose another port with --port N",
        ),
    })
}

async fn run(listener: TcpListener, app: Router) -> io::Result<()> {
    listener.set_nonblocking(true)?;
    let listener = tokio::net::TcpListener::from_std(listener)?.tap_io(|stream| {
        let _ = stream.set_nodelay(true);
    });
    tokio::select! {
        // Signals are caught before the first request is answered.
        biased;
        outcome = platform::told_to_stop() => outcome,
        served = axum::serve(listener, app) => served,
    }
}
