//! NATS servers of a test's own, on loopback.

use crate::*;
use std::{net::TcpListener, process::Command};

pub(super) struct Nats {
    folder: tempfile::TempDir,
    pub port: u16,
    running: Option<Running>,
}

pub(super) fn free_port() -> u16 {
    TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port()
}

impl Nats {
    /// `settings` are added to its configuration.
    pub(super) fn start(settings: &str) -> Self {
        let (folder, port) = (tempfile::tempdir().unwrap(), free_port());
        let text =
            format!("listen: 127.0.0.1:{port}\nserver_name: s{port}\njetstream {{ store_dir: store }}\n{settings}");
        std::fs::write(folder.path().join("nats.conf"), text).unwrap();
        let mut nats = Self { folder, port, running: None };
        nats.resume();
        nats
    }

    /// Three that keep each other's copies.
    pub(super) fn clustered() -> [Self; 3] {
        let ports = [(); 3].map(|()| free_port());
        let routes = ports.map(|port| format!("nats://127.0.0.1:{port}")).join(", ");
        ports
            .map(|port| Self::start(&format!("cluster {{ name: wall, listen: 127.0.0.1:{port}, routes: [{routes}] }}")))
    }

    pub(super) fn url(&self) -> String {
        format!("nats://127.0.0.1:{}", self.port)
    }

    pub(super) fn kill(&mut self) {
        self.running.take().inspect(|running| running.signal(rustix::process::Signal::KILL));
    }

    pub(super) fn lose_store(&mut self) {
        self.kill();
        std::fs::remove_dir_all(self.folder.path().join("store")).unwrap();
        self.resume();
    }

    pub(super) fn resume(&mut self) {
        // Debian has it outside a user's PATH.
        let path = format!("{}:/usr/sbin", std::env::var("PATH").unwrap());
        let running = Running::start(
            Command::new("nats-server").env("PATH", path).args(["-c", "nats.conf"]).current_dir(&self.folder),
        );
        eventually(|| running.printed().contains("Server is ready"));
        self.running = Some(running);
    }

    pub(super) fn leads_the_log(&self) -> bool {
        self.running.as_ref().is_some_and(|own| own.printed().contains("new stream leader for '$G > FRAMEFAN_LOG'"))
    }
}
