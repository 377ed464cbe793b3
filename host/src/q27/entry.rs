//! The bits of one entry.

use crc::{Algorithm, Crc};
use queens_puzzle::coronal::Unit;

pub const BYTES: usize = 16;
/// The largest count that an entry holds.
pub const MOST_COMPLETIONS: u64 = COMPLETIONS.mask();

#[derive(Clone, Copy)]
struct Field {
    lowest_bit: u32,
    width: u32,
}

impl Field {
    const fn new(lowest_bit: u32, width: u32) -> Self {
        Self { lowest_bit, width }
    }

    const fn mask(self) -> u64 {
        (1 << self.width) - 1
    }

    fn of(self, word: u64) -> u64 {
        word >> self.lowest_bit & self.mask()
    }

    fn holding(self, value: u64) -> u64 {
        value << self.lowest_bit
    }
}

/// The unit's numbers, `wa` first. That one has only the word's top four bits, which is enough:
/// a canonical `wa` is in the lower half of its edge.
fn number(place: usize) -> Field {
    Field::new(60 - 5 * place as u32, 5)
}

const WEIGHT_LOG2: Field = Field::new(23, 2);
const CHECKSUM: Field = Field::new(20, 3);
const TIME: Field = Field::new(0, 20);

const SOLVER: Field = Field::new(52, 12);
const MODULO_13: Field = Field::new(48, 4);
const MODULO_15: Field = Field::new(44, 4);
const COMPLETIONS: Field = Field::new(0, 44);

/// The plain remainder by x^3 + x + 1.
static CRC_3: Crc<u8> = Crc::<u8>::new(&Algorithm {
    xorout: 0,
    ..crc::CRC_3_GSM
});

/// The checksum of the numbers and the weight.
fn checksum(first_word: u64) -> u64 {
    let covered = first_word >> WEIGHT_LOG2.lowest_bit;
    CRC_3.checksum(&covered.to_be_bytes()).into()
}

/// A unit's result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Solved {
    pub completions: u64,
    pub solver: u16,
    /// As `time::encode` gives it.
    pub time: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PackedUnit {
    first: u64,
    second: u64,
}

impl PackedUnit {
    /// The entry of a canonical two-ring unit. The count and the solver must fit their fields.
    pub fn new(unit: &Unit, solved: Option<Solved>) -> Self {
        let mut first = WEIGHT_LOG2.holding(unit.weight().ilog2().into());
        for (place, value) in unit.named_numbers().into_iter().enumerate() {
            first |= number(place).holding(value.unwrap_or(0).into());
        }
        first |= CHECKSUM.holding(checksum(first));
        let Some(solved) = solved else {
            return Self { first, second: 0 };
        };
        Self {
            first: first | TIME.holding(solved.time.into()),
            second: SOLVER.holding(solved.solver.into())
                | MODULO_13.holding(solved.completions % 13)
                | MODULO_15.holding(solved.completions % 15)
                | COMPLETIONS.holding(solved.completions),
        }
    }

    pub fn from_bytes(bytes: [u8; BYTES]) -> Self {
        let both = u128::from_be_bytes(bytes);
        Self {
            first: (both >> 64) as u64,
            second: both as u64,
        }
    }

    pub fn to_bytes(self) -> [u8; BYTES] {
        (u128::from(self.first) << 64 | u128::from(self.second)).to_be_bytes()
    }

    pub fn numbers(self) -> [u8; 8] {
        std::array::from_fn(|place| number(place).of(self.first) as u8)
    }

    pub fn weight(self) -> u8 {
        1 << WEIGHT_LOG2.of(self.first)
    }

    pub fn has_right_checksum(self) -> bool {
        CHECKSUM.of(self.first) == checksum(self.first)
    }

    pub fn has_right_residues(self) -> bool {
        let completions = COMPLETIONS.of(self.second);
        MODULO_13.of(self.second) == completions % 13
            && MODULO_15.of(self.second) == completions % 15
    }

    /// An entry with a time but no second word was only handed out, and is not solved.
    pub fn solved(self) -> Option<Solved> {
        (self.second != 0).then(|| Solved {
            completions: COMPLETIONS.of(self.second),
            solver: SOLVER.of(self.second) as u16,
            time: TIME.of(self.first) as u32,
        })
    }
}
