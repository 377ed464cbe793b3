//! Version 2 of the protocol, which gateware for the colour product speaks. Only the frames from
//! the host differ from version 1: a board answers with the same [`Report`](crate::Report)s.
//!
//! ```
//! use queens_protocol::colours::{Command, CommandDecoder};
//!
//! let reset = Command::Reset { run: 7, active_engines: 2 };
//! let mut decoder = CommandDecoder::default();
//! let decoded: Vec<_> = reset.encode().into_iter().filter_map(|byte| decoder.push(byte)).collect();
//! assert_eq!(decoded, [Ok(reset)]);
//! ```

mod slices;
#[doc(hidden)]
pub mod unit;

pub use slices::Slices;
use unit::{UNIT_DIGITS, Words};

use crate::frame::{Deframer, FrameError, FrameWriter};
use crate::layout::{
    ANY_ENGINE, DIGIT_BITS, KIND_RESET, KIND_UNIT, RESET_BYTES, RUN_BITS, START_BIT, TAG_BITS,
    unit_bytes,
};

/// The version in a colours board's greeting.
pub const VERSION: u8 = 2;

/// The largest N that a frame can describe.
pub const MAX_N: u8 = 30;

/// A frame from the host.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Command {
    /// As [`crate::Command::Reset`].
    Reset {
        /// Repeated in every report. 14 bits; a board that has just powered up reports 0.
        run: u16,
        /// Only the engines numbered below this get work.
        active_engines: u8,
    },
    /// Queues some slices, under the rules of [`crate::Command::Unit`].
    Unit {
        /// Counts the run's units from 0, modulo 128.
        sequence: u8,
        /// The engine that must count it, if any. The queue waits until that engine is free.
        engine: Option<u8>,
        /// Any 14-bit number; the result repeats it.
        tag: u16,
        /// What to count.
        slices: Slices,
    },
}

impl Command {
    /// The frame's bytes. Their top bits are the opposite of version 1's, so that none is a
    /// control character, which some USB bridges act on.
    pub fn encode(&self) -> Vec<u8> {
        let bytes = match *self {
            Self::Reset {
                run,
                active_engines,
            } => crate::Command::Reset {
                run,
                active_engines,
            }
            .encode(UNIT_DIGITS),
            Self::Unit {
                sequence,
                engine,
                tag,
                slices,
            } => {
                let mut frame = FrameWriter::new(KIND_UNIT);
                frame.put(sequence, DIGIT_BITS);
                frame.put(engine.unwrap_or(ANY_ENGINE), DIGIT_BITS);
                frame.put(tag, TAG_BITS);
                for digit in Words::from(slices).digits() {
                    frame.put(digit, DIGIT_BITS);
                }
                frame.finish()
            }
        };
        bytes.into_iter().map(|byte| byte ^ START_BIT).collect()
    }
}

/// Reads commands as a board does, for models of boards. Slices come back with their range cut
/// to the board's rows.
#[derive(Clone, Debug)]
pub struct CommandDecoder(Deframer);

impl Default for CommandDecoder {
    fn default() -> Self {
        Self(Deframer::new([
            (KIND_RESET, RESET_BYTES),
            (KIND_UNIT, unit_bytes(UNIT_DIGITS)),
        ]))
    }
}

impl CommandDecoder {
    /// Takes the next byte, and returns the command or the error that it completes.
    pub fn push(&mut self, byte: u8) -> Option<Result<Command, FrameError>> {
        Some(self.0.push(byte ^ START_BIT)?.map(|mut frame| {
            if frame.kind() == KIND_RESET {
                return Command::Reset {
                    active_engines: frame.digit(),
                    run: frame.take(RUN_BITS) as u16,
                };
            }
            Command::Unit {
                sequence: frame.digit(),
                engine: Some(frame.digit()).filter(|&engine| engine != ANY_ENGINE),
                tag: frame.take(TAG_BITS) as u16,
                slices: Words::from_digits(std::array::from_fn(|_| frame.digit())).into(),
            }
        }))
    }
}
