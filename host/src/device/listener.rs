//! Waits for a greeting, and writes nothing: the port may belong to something else.

use std::time::Duration;

use queens_protocol::{Identity, Report, ReportDecoder};

use super::{ByteStream, Fault};

/// Long enough for several heartbeats.
const TIME_AT_EACH_RATE: Duration = Duration::from_secs(1);

/// A status frame from a board that we have not yet written to.
pub(super) struct Greeting {
    pub identity: Identity,
    /// The run that it is in, which ours must differ from.
    pub run: u16,
}

pub(super) struct Listener {
    decoder: ReportDecoder,
    timeout: Duration,
    started: Duration,
    rate_changed: Duration,
    bytes: u64,
}

impl Listener {
    pub fn new(now: Duration, timeout: Duration) -> Self {
        Self {
            decoder: ReportDecoder::default(),
            timeout,
            started: now,
            rate_changed: now,
            bytes: 0,
        }
    }

    /// Whether a board would have greeted by now, at either rate.
    pub fn is_overdue(&self, now: Duration) -> bool {
        now >= self.started + 2 * TIME_AT_EACH_RATE
    }

    /// Takes what the stream has just given, and returns the last greeting in it.
    pub fn hear(
        &mut self,
        bytes: &[u8],
        stream: &mut dyn ByteStream,
        now: Duration,
    ) -> Result<Option<Greeting>, Fault> {
        self.bytes += bytes.len() as u64;
        let mut greeting = None;
        for &byte in bytes {
            match self.decoder.push(byte) {
                Some(Ok(Report::Status(progress, status))) => {
                    greeting = Some(Greeting {
                        identity: status.identity,
                        run: progress.run,
                    });
                }
                Some(Ok(Report::Result(..))) => self.rate_changed = now,
                _ => {}
            }
        }
        if greeting.is_none() {
            if now >= self.started + self.timeout {
                return Err(Fault::unheard(self.bytes, self.timeout));
            }
            if now >= self.rate_changed + TIME_AT_EACH_RATE {
                stream.try_next_rate();
                self.rate_changed = now;
            }
        }
        Ok(greeting)
    }
}
