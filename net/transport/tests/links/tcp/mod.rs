//! A back end of one's own, from public parts alone: plain TCP, with two threads to a link.
//!
//! It shows the interface, and is not for a real network: it has no encryption, so the relay's key
//! is only claimed, and no keep-alive or rate cap.

mod link;

use std::future::poll_fn;
use std::io::{self, Read, Write};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::sync::{Arc, Mutex, mpsc};
use std::task::{Poll, Waker};
use std::thread;
use std::time::Duration;

use retick_transport::backend::{AcceptQueue, QueueListener};
use retick_transport::suite::Relay;
use retick_transport::{
    ConnectError, Connecting, Connector, Fingerprint, Limits, Link, link_suite,
};

use self::link::TcpLink;

const ACCEPT_INTERVAL: Duration = Duration::from_millis(5);
const CONNECT_TIMEOUT: Duration = Duration::from_secs(5);

link_suite!(suite, start);

fn start(limits: Limits) -> Relay {
    let socket = TcpListener::bind("127.0.0.1:0").unwrap();
    let connector = TcpConnector(socket.local_addr().unwrap());
    let fingerprint = Fingerprint::from([7; 32]);
    Relay::new(listen(socket, fingerprint, limits).unwrap(), connector, fingerprint)
}

fn listen(
    socket: TcpListener,
    fingerprint: Fingerprint,
    limits: Limits,
) -> io::Result<QueueListener> {
    socket.set_nonblocking(true)?;
    let (queue, (stop, stopped)) = (Arc::new(AcceptQueue::default()), mpsc::channel::<()>());
    let listener = QueueListener::new(queue.clone(), stop);
    thread::spawn(move || {
        let serve = |mut stream: TcpStream| -> io::Result<()> {
            let (link, pump) = TcpLink::new(stream.try_clone()?, fingerprint, limits)?;
            let closable = link.closable();
            if queue.offer(Box::new(link), closable) {
                // If this fails, so does the pump, which ends the link.
                let _ = stream.write_all(fingerprint.as_bytes());
                pump.run();
            }
            Ok(())
        };
        // The scope ends with the last link.
        thread::scope(|scope| {
            while stopped.recv_timeout(ACCEPT_INTERVAL) == Err(mpsc::RecvTimeoutError::Timeout) {
                while let Ok((stream, _)) = socket.accept() {
                    scope.spawn(move || serve(stream));
                }
            }
            drop(socket);
        });
        queue.finish();
    });
    Ok(listener)
}

#[derive(Debug)]
struct TcpConnector(SocketAddr);

impl Connector for TcpConnector {
    fn connect(&self) -> Connecting {
        let (address, (report, outcome)) = (self.0, mpsc::channel());
        let waker = Arc::new(Mutex::new(Waker::noop().clone()));
        let waiting = waker.clone();
        thread::spawn(move || {
            let _ = report.send(dial(address).map_err(|cause| match cause.kind() {
                io::ErrorKind::TimedOut | io::ErrorKind::WouldBlock => ConnectError::Unreachable {
                    target: address.to_string(),
                    cause: cause.to_string(),
                },
                _ => ConnectError::Refused,
            }));
            waiting.lock().unwrap().wake_by_ref();
        });
        Connecting::new(poll_fn(move |context| {
            waker.lock().unwrap().clone_from(context.waker());
            outcome.try_recv().map_or(Poll::Pending, Poll::Ready)
        }))
    }
}

fn dial(address: SocketAddr) -> io::Result<Box<dyn Link>> {
    let mut stream = TcpStream::connect_timeout(&address, CONNECT_TIMEOUT)?;
    let mut fingerprint = [0; 32];
    stream.set_read_timeout(Some(CONNECT_TIMEOUT))?;
    stream.read_exact(&mut fingerprint)?;
    stream.set_read_timeout(None)?;
    let (link, pump) = TcpLink::new(stream, fingerprint.into(), Limits::client())?;
    thread::spawn(|| pump.run());
    Ok(Box::new(link))
}
