//! Frames from the host to a board.

use crate::frame::{Deframer, FrameError, FrameWriter};
use crate::layout::{
    ANY_ENGINE, DIGIT_BITS, KIND_RESET, KIND_UNIT, RESET_BYTES, RUN_BITS, TAG_BITS, unit_bytes,
};
use crate::masks::Masks;

/// A frame from the host.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Command {
    /// Drops all work, zeroes the counters and starts a run. The board answers with a status.
    Reset {
        /// Repeated in every report. 14 bits; a board that has just powered up reports 0.
        run: u16,
        /// Only the engines numbered below this get work.
        active_engines: u8,
    },
    /// Queues a position. The board drops it unless `sequence` is the number of units that it
    /// has accepted in this run, modulo 128, and its queue has room.
    Unit {
        /// Counts the run's units from 0, modulo 128.
        sequence: u8,
        /// The engine that must count it, if any. The queue waits until that engine is free.
        engine: Option<u8>,
        /// Any 14-bit number; the result repeats it.
        tag: u16,
        /// The position, on a board of the engines' side.
        masks: Masks,
    },
}

impl Command {
    /// The frame's bytes, for a board whose engines have this side (1 to 32).
    pub fn encode(&self, side: u8) -> Vec<u8> {
        self.encode_with(side, 0)
    }

    /// The same command with the unused top bit of each mask digit set. A board ignores that bit,
    /// and no such digit is a control character, which some USB bridges act on.
    pub fn encode_with_spare_bits(&self, side: u8) -> Vec<u8> {
        self.encode_with(side, 1 << (DIGIT_BITS - 1))
    }

    fn encode_with(&self, side: u8, spare: u8) -> Vec<u8> {
        match *self {
            Self::Reset {
                run,
                active_engines,
            } => {
                let mut frame = FrameWriter::new(KIND_RESET);
                frame.put(active_engines, DIGIT_BITS);
                frame.put(run, RUN_BITS);
                frame.finish()
            }
            Self::Unit {
                sequence,
                engine,
                tag,
                masks,
            } => {
                let mut frame = FrameWriter::new(KIND_UNIT);
                frame.put(sequence, DIGIT_BITS);
                frame.put(engine.unwrap_or(ANY_ENGINE), DIGIT_BITS);
                frame.put(tag, TAG_BITS);
                for index in 0..side {
                    frame.put(masks.digit(index) | spare, DIGIT_BITS);
                }
                frame.finish()
            }
        }
    }
}

/// Reads commands as a board does, for models of boards.
#[derive(Clone, Debug)]
pub struct CommandDecoder {
    deframer: Deframer,
    side: u8,
}

impl CommandDecoder {
    /// A decoder for a board whose engines have this side (1 to 32).
    pub fn new(side: u8) -> Self {
        let kinds = [(KIND_RESET, RESET_BYTES), (KIND_UNIT, unit_bytes(side))];
        Self {
            deframer: Deframer::new(kinds),
            side,
        }
    }

    /// Takes the next byte, and returns the command or the error that it completes.
    pub fn push(&mut self, byte: u8) -> Option<Result<Command, FrameError>> {
        Some(self.deframer.push(byte)?.map(|mut frame| {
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
                masks: Masks::from_digits((0..self.side).map(|_| frame.digit())),
            }
        }))
    }
}
