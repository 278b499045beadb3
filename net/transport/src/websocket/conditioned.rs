//! What a worse network does to TCP: nothing is lost or overtaken, and so everything waits.

use std::future::pending;
use std::io;
use std::time::{Duration, Instant};

use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt};
use tokio::net::TcpStream;
use tokio::sync::mpsc;
use tokio::time::sleep_until;

use super::tcp::Stream;
use crate::quic::Conditions;
use crate::quic::conditions::DelayLine;

const SEGMENT_BYTES: usize = 1400;
/// In each direction. Past it the sender is held back.
const MAX_DELAYED_SEGMENTS: usize = 256;
/// How long a sender takes to notice a loss, beyond the round trip: three more packets at 60 Hz.
const LOSS_DETECTION: Duration = Duration::from_millis(50);
/// A segment that is lost this often never arrives.
const MAX_SENDS: usize = 16;

/// `stream` behind the delays of a connector's `attempt`-th connection.
pub(super) fn worsen(stream: TcpStream, conditions: &Conditions, attempt: u64) -> Stream {
    let (near, far) = tokio::io::duplex(4 * SEGMENT_BYTES);
    let ((from_user, to_user), (from_relay, to_relay)) =
        (tokio::io::split(far), stream.into_split());
    let ([up, down], resend) = (conditions.delay_lines(attempt), conditions.rtt + LOSS_DETECTION);
    tokio::spawn(async move {
        tokio::select! {
            _ = carry(from_user, to_relay, up, resend) => {}
            _ = async {
                let _ = carry(from_relay, to_user, down, resend).await;
                pending::<()>().await
            } => {}
        }
    });
    Box::new(near)
}

async fn carry(
    mut from: impl AsyncRead + Unpin,
    mut to: impl AsyncWrite + Unpin,
    mut line: DelayLine<()>,
    resend: Duration,
) -> io::Result<()> {
    let (send, mut in_flight) = mpsc::channel(MAX_DELAYED_SEGMENTS);
    let depart = async move {
        let mut segment = [0; SEGMENT_BYTES];
        while let Ok(count @ 1..) = from.read(&mut segment).await {
            let due = arrival(&mut line, Instant::now(), resend);
            if send.send((due, segment[..count].to_vec())).await.is_err() {
                break;
            }
        }
        Ok(())
    };
    let arrive = async move {
        while let Some((Some(due), segment)) = in_flight.recv().await {
            sleep_until(due.into()).await;
            to.write_all(&segment).await?;
        }
        while in_flight.recv().await.is_some() {}
        to.shutdown().await
    };
    tokio::try_join!(depart, arrive).map(drop)
}

/// When a segment arrives that is sent again each time that `line` loses it.
fn arrival(line: &mut DelayLine<()>, now: Instant, resend: Duration) -> Option<Instant> {
    (0..MAX_SENDS as u32).find_map(|losses| {
        line.push(now + resend * losses, ());
        line.next_due().inspect(|&due| _ = line.pop_due(due))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_lost_segment_comes_late_by_whole_resends() {
        let (now, resend) = (Instant::now(), Duration::from_millis(150));
        let delays = |loss| {
            let [mut line, _] = Conditions::new(100.0, 0.0, loss).unwrap().delay_lines(0);
            let delay = |_| Some((arrival(&mut line, now, resend)? - now).as_millis());
            (0..1000).map(delay).collect::<Vec<_>>()
        };
        let count = |loss, delay| delays(loss).iter().filter(|&&other| other == delay).count();
        assert_eq!((count(0.0, Some(50)), count(100.0, None)), (1000, 1000));
        assert!((750..850).contains(&count(20.0, Some(50))));
        assert!((120..200).contains(&count(20.0, Some(200))));
    }
}
