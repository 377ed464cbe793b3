//! The time that units spend in the host, on the wire, in the queue and on the bus.

use std::collections::VecDeque;

use queens_protocol::Identity;
use queens_protocol::layout::{CRC_BYTES, RESULT_BYTES, ROUND_CYCLES, STATUS_BYTES, unit_bytes};

/// The dispatcher asks a station, listens, and travels to the next.
const VISIT: u64 = 3 * ROUND_CYCLES;

/// All times are in clock cycles.
pub struct Link {
    pub identity: Identity,
    /// The side of a coronal engine, or what stands for it in a colours unit's frame.
    pub digits: u8,
    /// A byte on the wire.
    pub byte: u64,
    /// From the end of a report to the start of the frames that it makes room for.
    pub latency: u64,
}

/// Both directions of the wire, and the host at its far end.
struct Wire<'a> {
    link: &'a Link,
    unsent: usize,
    /// When each unit that has been sent, and not yet started, is in the queue.
    arrivals: VecDeque<u64>,
    /// When the host acts on each report, and how many starts it learns of.
    news: VecDeque<(u64, usize)>,
    untold_starts: usize,
    down_free: u64,
    up_free: u64,
    next_beat: u64,
}

impl Wire<'_> {
    /// Sends a frame to the host, and returns when its last byte starts.
    fn report(&mut self, ready: u64, bytes: usize) -> u64 {
        // The board's transmitter rests for two cycles between bytes.
        let byte = self.link.byte + 2;
        self.up_free = self.up_free.max(ready) + (bytes + CRC_BYTES) as u64 * byte;
        let starts = std::mem::take(&mut self.untold_starts);
        self.news
            .push_back((self.up_free + self.link.latency, starts));
        self.up_free - byte
    }

    fn catch_up(&mut self, now: u64) {
        while self.next_beat <= now {
            self.report(self.next_beat, STATUS_BYTES);
            self.next_beat += 1 << self.link.identity.beat_log2;
        }
        let frame = (unit_bytes(self.link.digits) + CRC_BYTES) as u64 * self.link.byte;
        while let Some((time, room)) = self.news.pop_front_if(|(time, _)| *time <= now) {
            for _ in 0..room.min(self.unsent) {
                self.down_free = self.down_free.max(time) + frame;
                self.arrivals.push_back(self.down_free);
                self.unsent -= 1;
            }
        }
    }

    /// No unit is in the queue before this.
    fn earliest_unit(&self) -> u64 {
        let news = self.news.front().map(|&(time, _)| time);
        (self.arrivals.front().copied().or(news)).unwrap_or(self.next_beat)
    }
}

impl Link {
    /// The share of the engines' time that goes into units of these lengths, from the first byte
    /// to the last.
    pub fn busy_share(&self, units: &[u64]) -> f64 {
        let mut wire = Wire {
            link: self,
            unsent: units.len(),
            arrivals: VecDeque::new(),
            news: VecDeque::from([(0, self.identity.queue_depth.into())]),
            untold_starts: 0,
            down_free: 0,
            up_free: 0,
            next_beat: 1 << self.identity.beat_log2,
        };
        let engines = u64::from(self.identity.engines);
        let loading = (2 * u64::from(self.digits) - 1).div_ceil(7) * ROUND_CYCLES;
        let lap = engines * VISIT;
        let mut finishes: Vec<Option<u64>> = vec![None; engines as usize];
        let (mut now, mut started, mut reported, mut collector_free) = (0, 0, 0, 0);
        while reported < units.len() {
            for finish in &mut finishes {
                wire.catch_up(now + ROUND_CYCLES);
                // The collector holds one result until its last byte starts.
                let collectable = |time: &mut u64| collector_free.max(*time) <= now;
                if finish.take_if(collectable).is_some() {
                    collector_free = wire.report(now + ROUND_CYCLES, RESULT_BYTES);
                    reported += 1;
                }
                now += VISIT;
                let queued = |time: &mut u64| *time + ROUND_CYCLES <= now;
                if finish.is_none() && wire.arrivals.pop_front_if(queued).is_some() {
                    *finish = Some(now + units[started]);
                    now += loading;
                    started += 1;
                    wire.untold_starts += 1;
                }
            }
            let wakes = |finish: &Option<u64>| match finish {
                Some(time) => Some(collector_free.max(*time)),
                None => (started < units.len()).then(|| wire.earliest_unit()),
            };
            // Laps in which nothing can happen are skipped.
            let next = finishes.iter().filter_map(wakes).min().unwrap_or(now);
            now += next.saturating_sub(now) / lap * lap;
        }
        units.iter().sum::<u64>() as f64 / (engines * wire.up_free) as f64
    }
}
