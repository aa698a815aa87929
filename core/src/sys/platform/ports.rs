//! The TCP ports that a process and its descendants listen on.

use std::collections::{BTreeSet, HashMap};

use listeners::{Protocol, SocketState};

use super::liveness::lineage;
use crate::error::{Error, Result};

/// The ports on which each process, or anything that it has started, listens.
pub(crate) struct Ports(HashMap<u32, BTreeSet<u16>>);

impl Ports {
    pub fn read() -> Result<Self> {
        let all = listeners::get_all()
            .map_err(|cause| Error::refused(format!("cannot list the open ports: {cause}"), ""))?;
        let mut ports = HashMap::<_, BTreeSet<_>>::new();
        for socket in
            all.iter().filter(|it| it.protocol == Protocol::TCP && it.state == SocketState::Listen)
        {
            for pid in lineage(socket.process.pid) {
                ports.entry(pid).or_default().insert(socket.socket.port());
            }
        }
        Ok(Self(ports))
    }

    /// Lists the ports of the process and its descendants, in ascending order.
    pub fn under(&self, pid: u32) -> Vec<u16> {
        self.0.get(&pid).into_iter().flatten().copied().collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_port_counts_for_its_process_and_for_the_parent() {
        let server = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
        let (port, ports) = (server.local_addr().unwrap().port(), Ports::read().unwrap());
        for pid in [std::process::id(), std::os::unix::process::parent_id()] {
            assert!(ports.under(pid).contains(&port));
        }
    }
}
