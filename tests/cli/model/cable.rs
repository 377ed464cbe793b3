//! A cable that flips, drops, repeats and delays bytes, and that can be pulled.

use std::collections::VecDeque;
use std::io;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use queens::device::{ByteStream, Clock, Connector, Fault};

/// A board with a reset button.
pub trait Resettable: ByteStream {
    /// Puts it in its power-up state.
    fn press_reset(&mut self);
}

impl Resettable for queens_sim::Board {
    fn press_reset(&mut self) {
        queens_sim::Board::press_reset(self);
    }
}

/// The chance of each mishap.
#[derive(Clone, Copy, Debug, Default)]
pub struct Noise {
    /// For each byte: a flipped bit, its loss, its repetition, or that of the last few frames.
    pub damage: f64,
    /// For each byte: that it and all behind it wait up to 100 ms.
    pub delay: f64,
    /// For each read: that the board resets, or is unplugged or hangs for up to 8 s.
    pub outage: f64,
}

/// Bytes on their way in one direction.
#[derive(Default)]
struct Wire {
    bytes: VecDeque<u8>,
    held_until: Duration,
    recent: VecDeque<u8>,
}

struct Shared {
    board: Box<dyn Resettable>,
    noise: Noise,
    random: ChaCha8Rng,
    clock: Clock,
    to_board: Wire,
    to_host: Wire,
    unplugged_until: Duration,
    hung_until: Duration,
    openings: u64,
}

/// A board at the end of a cable. It is the connector and the stream, and clones share the board.
#[derive(Clone)]
pub struct Cable {
    name: String,
    shared: Arc<Mutex<Shared>>,
}

impl Wire {
    fn carry(
        &mut self,
        bytes: &[u8],
        noise: Noise,
        random: &mut ChaCha8Rng,
        now: Duration,
    ) -> Vec<u8> {
        self.bytes.extend(bytes);
        let mut arrived = Vec::new();
        while now >= self.held_until
            && let Some(byte) = self.bytes.pop_front()
        {
            if noise.delay > 0.0 && random.random_bool(noise.delay) {
                self.held_until = now + Duration::from_millis(random.random_range(1..=100));
            }
            if noise.damage == 0.0 {
                arrived.push(byte);
                continue;
            }
            match random
                .random_bool(noise.damage)
                .then(|| random.random_range(0..4))
            {
                None => arrived.push(byte),
                Some(0) => arrived.push(byte ^ 1 << random.random_range(0..8)),
                Some(1) => arrived.extend([byte, byte]),
                Some(2) => arrived.extend(self.recent.iter().chain([&byte])),
                Some(_) => {}
            }
            self.recent.push_back(byte);
            self.recent.drain(..self.recent.len().saturating_sub(100));
        }
        arrived
    }
}

impl Shared {
    fn unplug(&mut self, duration: Duration) {
        self.unplugged_until = self.clock.now() + duration;
        (self.to_board, self.to_host) = Default::default();
        self.board.press_reset();
    }

    fn suffer_outage(&mut self) {
        let duration = Duration::from_millis(self.random.random_range(1..8_000));
        match self.random.random_range(0..3) {
            0 => self.board.press_reset(),
            1 => self.unplug(duration),
            _ => self.hung_until = self.clock.now() + duration,
        }
    }

    fn exchange(&mut self, sent: &[u8]) -> io::Result<()> {
        let now = self.clock.now();
        if now < self.unplugged_until {
            return Err(io::Error::other("unplugged"));
        }
        let arrived = self.to_board.carry(sent, self.noise, &mut self.random, now);
        match now < self.hung_until {
            true => Ok(()),
            false => self.board.write(&arrived),
        }
    }
}

impl Cable {
    /// A perfect cable.
    pub fn new(name: &str, board: impl Resettable + 'static, clock: &Clock) -> Self {
        let shared = Shared {
            board: Box::new(board),
            noise: Noise::default(),
            random: ChaCha8Rng::seed_from_u64(0),
            clock: clock.clone(),
            to_board: Wire::default(),
            to_host: Wire::default(),
            unplugged_until: Duration::ZERO,
            hung_until: Duration::ZERO,
            openings: 0,
        };
        Self {
            name: name.to_owned(),
            shared: Arc::new(Mutex::new(shared)),
        }
    }

    /// The same cable with mishaps that follow from a seed.
    pub fn noisy(self, noise: Noise, seed: u64) -> Self {
        let mut shared = self.lock();
        (shared.noise, shared.random) = (noise, ChaCha8Rng::seed_from_u64(seed));
        drop(shared);
        self
    }

    /// Pulls the plug for a while, which also cuts the board's power.
    pub fn unplug(&self, duration: Duration) {
        self.lock().unplug(duration);
    }

    /// Resets the board.
    pub fn press_reset(&self) {
        self.lock().board.press_reset();
    }

    /// How often the host has tried to open the port.
    pub fn openings(&self) -> u64 {
        self.lock().openings
    }

    fn lock(&self) -> MutexGuard<'_, Shared> {
        self.shared.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Connector for Cable {
    fn name(&self) -> String {
        self.name.clone()
    }

    fn connect(&mut self) -> Result<Box<dyn ByteStream>, Fault> {
        let mut shared = self.lock();
        shared.openings += 1;
        match shared.clock.now() < shared.unplugged_until {
            true => Err(Fault::Missing(self.name())),
            false => Ok(Box::new(self.clone())),
        }
    }
}

impl ByteStream for Cable {
    fn write(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.lock().exchange(bytes)
    }

    fn read(&mut self, bytes: &mut Vec<u8>) -> io::Result<()> {
        let shared = &mut *self.lock();
        if shared.random.random_bool(shared.noise.outage) {
            shared.suffer_outage();
        }
        shared.exchange(&[])?;
        let (now, mut sent) = (shared.clock.now(), Vec::new());
        shared.board.read(&mut sent)?;
        if now >= shared.hung_until {
            let random = &mut shared.random;
            bytes.extend(shared.to_host.carry(&sent, shared.noise, random, now));
        }
        Ok(())
    }
}
