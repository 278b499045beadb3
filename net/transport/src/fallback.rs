//! Trying one transport after another.

use std::future::poll_fn;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use crate::{ConnectError, Connecting, Connector, Transport};

/// Tries connectors in order, until one is answered.
///
/// It moves on only when one got no answer or is not available here. Any answer is final, a wrong
/// key or a refusal too. The connector that last made a link is tried first the next time, also by
/// clones. It has no clock, so an attempt lasts as long as those of its connectors together.
#[derive(Clone, Debug)]
pub struct Fallback {
    choices: Vec<(Transport, Arc<dyn Connector>)>,
    last_worked: Arc<AtomicUsize>,
}

impl Fallback {
    /// Starts with the first choice. `transport` names it in errors.
    pub fn new(transport: Transport, connector: impl Connector + 'static) -> Self {
        Self { choices: vec![(transport, Arc::new(connector))], last_worked: Arc::default() }
    }

    /// Adds the next choice.
    #[must_use]
    pub fn or(mut self, transport: Transport, connector: impl Connector + 'static) -> Self {
        self.choices.push((transport, Arc::new(connector)));
        Self { last_worked: Arc::default(), ..self }
    }
}

impl Connector for Fallback {
    fn connect(&self) -> Connecting {
        let Self { choices, last_worked } = self.clone();
        let first = last_worked.load(Ordering::Relaxed);
        let mut rest = (0..choices.len()).filter(move |&index| index != first);
        let mut next = Some((first, choices[first].1.connect()));
        Connecting::new(async move {
            let mut attempts = Vec::new();
            while let Some((index, mut connecting)) = next {
                match poll_fn(|context| connecting.poll(context.waker())).await {
                    Ok(link) => {
                        last_worked.store(index, Ordering::Relaxed);
                        return Ok(link);
                    }
                    Err(error) if choices.len() > 1 && is_unanswered(&error) => {
                        attempts.push((choices[index].0, error));
                    }
                    Err(error) => return Err(error),
                }
                next = rest.next().map(|index| (index, choices[index].1.connect()));
            }
            Err(ConnectError::NoTransport { attempts })
        })
    }
}

fn is_unanswered(error: &ConnectError) -> bool {
    matches!(
        error,
        ConnectError::NoAnswer { .. }
            | ConnectError::Unreachable { .. }
            | ConnectError::Unavailable { .. }
            | ConnectError::Io { .. }
            | ConnectError::NoTransport { .. }
    )
}
