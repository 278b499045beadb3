//! The least that a quinn server can do with the relay's packets: a task for each connection, which
//! answers each datagram at once. It has the relay's QUIC settings, and one thread, which costs
//! less than tokio's pool.

use quinn::Connection;
use retick_transport::quic::bare_endpoint;

use crate::Outcome;

/// A datagram that asks for `answers` datagrams of `answer_bytes` each.
pub fn request(bytes: usize, answers: u8, answer_bytes: u16) -> Vec<u8> {
    let mut request = vec![answers];
    request.extend(answer_bytes.to_le_bytes());
    request.resize(bytes.max(request.len()), 0);
    request
}

pub fn serve() -> Outcome<()> {
    tokio::runtime::Builder::new_current_thread().enable_all().build()?.block_on(async {
        let endpoint = bare_endpoint("127.0.0.1:0".parse()?)?;
        println!("listening on {}", endpoint.local_addr()?);
        while let Some(incoming) = endpoint.accept().await {
            tokio::spawn(async { echo(incoming.await.ok()?).await });
        }
        Ok(())
    })
}

async fn echo(connection: Connection) -> Option<()> {
    loop {
        let &[answers, low, high] = connection.read_datagram().await.ok()?.first_chunk()?;
        for _ in 0..answers {
            connection
                .send_datagram(vec![0; u16::from_le_bytes([low, high]).into()].into())
                .ok()?;
        }
    }
}
