//! The bus that passes through every station in turn, one register a hop.
//!
//! Time on it runs in rounds, in each of which a station's record can pass along `serial`.

#![expect(missing_docs, reason = "rust-hdl derives public methods for a struct")]

use queens_protocol::layout::{COUNT_BITS, DIGIT_BITS, ROUND_CYCLES, TAG_BITS};
use rust_hdl::prelude::*;

/// A record is a result's tag, count, overflow flag and rounds, lowest bit first.
pub const RECORD_BITS: usize = ROUND_CYCLES as usize;
/// Where the record's count starts.
pub const COUNT_START: usize = TAG_BITS;
/// Where the record's overflow flag is.
pub const OVERFLOW_BIT: usize = TAG_BITS + COUNT_BITS;

/// One cycle on the bus.
#[derive(Clone, Copy, Debug, Default, PartialEq, LogicStruct)]
pub struct Bus {
    /// Every station drops its unit.
    pub reset: bool,
    /// The last cycle before the count.
    pub count_next: bool,
    /// The cycle of the overflow flag.
    pub overflow: bool,
    /// The last cycle of a round.
    pub round_end: bool,
    /// The station that the following fields concern.
    pub engine: Bits<7>,
    /// For a round: the dispatcher wants to know whether the station is free.
    pub ask: bool,
    /// For a round: the station hands over its record, if it has finished.
    pub collect: bool,
    /// For a round: the station takes a new record from `serial`.
    pub open: bool,
    /// The engine is loading.
    pub load: bool,
    /// The fields of a [`LoadStep`], packed into its index and four bits.
    pub step_index: Bits<6>,
    pub step_bits: Bits<4>,
    pub serial: bool,
    /// Set by the station: it is free for a unit.
    pub idle: bool,
    /// Set by the station: `serial` carries its record.
    pub record: bool,
}

/// One step of loading a unit. Steps `2k` and `2k + 1` carry its digit `k`. The fields have the
/// names of the coronal masks that they go to.
#[derive(Clone, Copy, Debug, Default, PartialEq, LogicStruct)]
pub struct LoadStep {
    /// Counts the steps.
    pub index: Bits<6>,
    /// The digit's bit 0.
    pub row: bool,
    /// Its bit 1.
    pub column: bool,
    /// Its bit 2 in an even step, and bit 4 in an odd one.
    pub sum: bool,
    /// Its bit 3 in an even step, and bit 5 in an odd one.
    pub difference: bool,
}

/// The cycles for which the dispatcher holds each step.
pub const STEP_CYCLES: usize = 2 * DIGIT_BITS;

impl LoadStep {
    /// The steps that carry some digits, one for each cycle, as the dispatcher gives them.
    pub(crate) fn of_digits(digits: Vec<u8>) -> impl Iterator<Item = Self> {
        let steps = 2 * digits.len() - 1;
        let step = move |index: usize| {
            let bit = |place: usize| digits[index / 2] >> place & 1 == 1;
            Self {
                index: (index as u64).into(),
                row: bit(0),
                column: bit(1),
                sum: bit(2 + 2 * (index % 2)),
                difference: bit(3 + 2 * (index % 2)),
            }
        };
        (0..steps)
            .map(step)
            .flat_map(|step| std::iter::repeat_n(step, STEP_CYCLES))
    }
}
