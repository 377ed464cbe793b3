//! Wire constants. Widths are in bits, and each is a whole number of seven-bit digits.

/// The protocol of the coronal design. [`crate::colours::VERSION`] is the other.
pub const VERSION: u8 = 1;

/// Payload bits in each byte.
pub const DIGIT_BITS: usize = 7;
/// Set in the first byte of a frame, and in no other.
pub const START_BIT: u8 = 0x80;

/// First byte of a reset.
pub const KIND_RESET: u8 = 0xD2;
/// First byte of a unit.
pub const KIND_UNIT: u8 = 0xD5;
/// First byte of a status.
pub const KIND_STATUS: u8 = 0xE3;
/// First byte of a result.
pub const KIND_RESULT: u8 = 0xEC;

/// The reflected generator of CRC-32, as Ethernet and zip use it.
pub const CRC_POLYNOMIAL: u32 = 0xEDB8_8320;
/// Bytes that carry the CRC.
pub const CRC_BYTES: usize = 5;

/// Width of a run number.
pub const RUN_BITS: usize = 14;
/// Width of a unit's tag.
pub const TAG_BITS: usize = 14;
/// Width of a count. The bit above it flags overflow.
pub const COUNT_BITS: usize = 48;
/// Width of a result's duration, in rounds.
pub const ROUNDS_BITS: usize = 35;
/// Clock cycles in a round: one for each bit of a result's tag, count, overflow and rounds.
pub const ROUND_CYCLES: u64 = (TAG_BITS + COUNT_BITS + 1 + ROUNDS_BITS) as u64;
/// Width of the beat counter.
pub const BEATS_BITS: usize = 14;
/// Width of the clock rate in kHz.
pub const CLOCK_BITS: usize = 21;
/// Width of the design hash field, of which the low 32 bits are used.
pub const HASH_BITS: usize = 35;

/// Sequence numbers and the error counter wrap here.
pub const SEQUENCE_MODULUS: u8 = 128;
/// The engine number that lets the board choose.
pub const ANY_ENGINE: u8 = 127;
/// The most engines that a board can have.
pub const MAX_ENGINES: u8 = 127;
/// The longest side of a position.
pub const MAX_SIDE: u8 = 32;

/// Bytes of a reset before its CRC.
pub const RESET_BYTES: usize = 4;
/// Bytes of a unit before its masks.
pub const UNIT_HEADER_BYTES: usize = 5;
/// Bytes of a status before its CRC.
pub const STATUS_BYTES: usize = 23;
/// Bytes of a result before its CRC.
pub const RESULT_BYTES: usize = 21;

/// Bytes of a unit before its CRC, for a board whose engines have this side.
pub const fn unit_bytes(side: u8) -> usize {
    UNIT_HEADER_BYTES + side as usize
}
