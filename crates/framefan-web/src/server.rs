use crate::{base::spawn, http, osc, remote::Remote, traffic::Traffic};
use framefan::{Engine, Error, ErrorKind, Result};
use std::{
    io,
    net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, TcpListener, UdpSocket},
    sync::Arc,
    thread::JoinHandle,
};
use tokio::{runtime::Runtime, sync::watch};

/// A [`Remote`] that is being served. Dropping it closes every socket and removes its outputs.
#[derive(Debug)]
pub struct Server {
    web: Option<SocketAddr>,
    osc: Option<SocketAddr>,
    stop: watch::Sender<bool>,
    threads: Vec<JoinHandle<()>>,
}

impl Remote {
    /// Binds the addresses, and serves on threads of its own.
    pub fn start(&self, engine: &Arc<Engine>) -> Result<Server> {
        self.check().and_then(|()| Server::start(self, engine))
    }
}

impl Server {
    fn start(remote: &Remote, engine: &Arc<Engine>) -> Result<Self> {
        let mut server = Self { web: None, osc: None, stop: watch::Sender::new(false), threads: Vec::new() };
        let traffic = Arc::<Traffic>::default();
        // Each has a thread, so that a cue never waits behind a frame on its way out.
        if let Some(address) = remote.osc {
            let (runtime, (address, socket)) = bind(address, |address| {
                let socket = UdpSocket::bind(address)?;
                socket.set_nonblocking(true)?;
                Ok((socket.local_addr()?, tokio::net::UdpSocket::from_std(socket)?))
            })?;
            server.osc = Some(address);
            server.run("framefan-osc", runtime, osc::serve(socket, engine.clone(), traffic.clone()))?;
        }
        if let Some(&first) = remote.osc_out.first() {
            let connect = |to: &SocketAddr| {
                let any: IpAddr =
                    if to.is_ipv4() { Ipv4Addr::UNSPECIFIED.into() } else { Ipv6Addr::UNSPECIFIED.into() };
                let socket = UdpSocket::bind(if to.ip().is_loopback() { (to.ip(), 0) } else { (any, 0) })?;
                socket.set_nonblocking(true)?;
                Ok((tokio::net::UdpSocket::from_std(socket)?, *to))
            };
            let (runtime, sockets) = bind(first, |_| remote.osc_out.iter().map(connect).collect())?;
            server.run("framefan-osc-out", runtime, osc::feedback::send(sockets, engine.clone()))?;
        }
        if let Some(address) = remote.web {
            let (runtime, (address, listener)) = bind(address, |address| {
                let listener = TcpListener::bind(address)?;
                listener.set_nonblocking(true)?;
                Ok((listener.local_addr()?, tokio::net::TcpListener::from_std(listener)?))
            })?;
            let (site, remover) = http::Site::new(remote, address, engine, traffic)?;
            server.web = Some(address);
            server.run("framefan-web", runtime, http::serve(listener, Arc::new(site)))?;
            server.threads.push(remover);
        }
        Ok(server)
    }

    /// Where HTTP is served. It tells the port that was picked for port 0.
    pub fn web_address(&self) -> Option<SocketAddr> {
        self.web
    }

    /// Where OSC is taken.
    pub fn osc_address(&self) -> Option<SocketAddr> {
        self.osc
    }

    fn run(&mut self, name: &str, runtime: Runtime, work: impl Future<Output = ()> + Send + 'static) -> Result<()> {
        let mut stop = self.stop.subscribe();
        self.threads.push(spawn(name, move || {
            runtime.spawn(work);
            runtime.block_on(stop.changed()).ok();
        })?);
        Ok(())
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.stop.send_replace(true);
        self.threads.drain(..).for_each(|thread| drop(thread.join()));
    }
}

fn bind<T>(address: SocketAddr, open: impl FnOnce(SocketAddr) -> io::Result<T>) -> Result<(Runtime, T)> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
    let opened = runtime.and_then(|runtime| {
        let entered = runtime.enter();
        let socket = open(address);
        drop(entered);
        // Dropping a runtime waits, which tokio forbids if the caller is asynchronous itself.
        match socket {
            Ok(socket) => Ok((runtime, socket)),
            Err(cause) => {
                runtime.shutdown_background();
                Err(cause)
            }
        }
    });
    opened.map_err(|cause| Error::new(ErrorKind::System, format!("cannot listen on {address}: {cause}")))
}
