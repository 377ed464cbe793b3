//! What the link is built for, whichever engines are behind it.

use queens_protocol::Identity;
use queens_protocol::layout::{CLOCK_BITS, CRC_BYTES, MAX_ENGINES, STATUS_BYTES};

use super::queue::QUEUE_DEPTH;
use super::run_state::{MAX_BEAT_LOG2, MIN_BEAT_LOG2};
use super::uart::{MAX_DIVIDER, MIN_DIVIDER};
use crate::gateware::{DesignError, require};

/// The fields that the two designs share.
#[derive(Clone, Copy, Debug)]
pub struct Parameters {
    pub engines: u8,
    pub board: u8,
    pub clock_khz: u32,
    pub baud_divider: u32,
    pub beat_log2: u8,
}

impl Parameters {
    /// Wastes few cycles on the UART, and names a nominal 100 MHz.
    pub fn for_simulation(engines: u8) -> Self {
        Self {
            engines,
            board: 0,
            clock_khz: 100_000,
            baud_divider: MIN_DIVIDER,
            beat_log2: 13,
        }
    }

    /// Sends a status four to eight times a second.
    pub fn for_board(
        board: u8,
        engines: u8,
        clock_khz: u32,
        baud: u32,
    ) -> Result<Self, DesignError> {
        require(baud > 0, || "the baud rate must be above zero".into())?;
        let clock_hz = u64::from(clock_khz) * 1000;
        let divider = (clock_hz + u64::from(baud) / 2) / u64::from(baud);
        // Two UARTs tolerate some 4 % between them, and the bridge needs its share.
        require(
            (divider * u64::from(baud)).abs_diff(clock_hz) * 50 <= clock_hz,
            || format!("a clock of {clock_khz} kHz cannot make {baud} baud to within 2 %"),
        )?;
        Ok(Self {
            engines,
            board,
            clock_khz,
            baud_divider: u32::try_from(divider).unwrap_or(u32::MAX),
            beat_log2: (clock_hz / 4).max(1).ilog2() as u8,
        })
    }

    pub fn validate(self) -> Result<(), DesignError> {
        let Self {
            engines,
            board,
            clock_khz,
            baud_divider,
            beat_log2,
        } = self;
        require((1..=MAX_ENGINES).contains(&engines), || {
            format!("a design has 1 to {MAX_ENGINES} engines, not {engines}")
        })?;
        require(board < 128, || {
            format!("board numbers are below 128, and {board} is not")
        })?;
        require(clock_khz > 0 && clock_khz >> CLOCK_BITS == 0, || {
            format!("a clock of {clock_khz} kHz is out of range")
        })?;
        require((MIN_DIVIDER..=MAX_DIVIDER).contains(&baud_divider), || {
            format!(
                "the baud rate needs {baud_divider} cycles a bit, but the UART takes {MIN_DIVIDER} to {MAX_DIVIDER}"
            )
        })?;
        // A status may wait for a result, and must still leave before its counters change.
        let frame_cycles = (STATUS_BYTES + CRC_BYTES) as u32 * 11 * baud_divider;
        require(
            (MIN_BEAT_LOG2..=MAX_BEAT_LOG2).contains(&beat_log2)
                && 2 * frame_cycles < 1 << beat_log2,
            || {
                format!(
                    "a beat of 2^{beat_log2} cycles does not suit a UART of {baud_divider} cycles a bit"
                )
            },
        )
    }

    pub fn identity(self, version: u8, side: u8, design_hash: u32) -> Identity {
        Identity {
            version,
            board: self.board,
            side,
            engines: self.engines,
            queue_depth: QUEUE_DEPTH,
            beat_log2: self.beat_log2,
            clock_khz: self.clock_khz,
            design_hash,
        }
    }
}
