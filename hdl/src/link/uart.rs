//! A UART: eight data bits, no parity, one stop bit.

use rust_hdl::prelude::*;
use smart_default::SmartDefault;

/// The fewest clock cycles in a bit.
pub const MIN_DIVIDER: u32 = 4;
/// The most clock cycles in a bit.
pub const MAX_DIVIDER: u32 = 65_535;

/// Raises `tick` for a cycle after `first` cycles of `run`, and then every `divider` cycles.
#[derive(LogicBlock)]
struct BitTimer {
    clock: Signal<In, Clock>,
    run: Signal<In, bool>,
    tick: Signal<Out, bool>,
    start: Constant<Bits<16>>,
    almost: Constant<Bits<16>>,
    /// Lets synthesis drop the counter's unused bits.
    used_bits: Constant<Bits<16>>,
    count: DFF<Bits<16>>,
    due: DFF<bool>,
}

impl BitTimer {
    fn new(divider: usize, first: usize) -> Self {
        Self {
            clock: Signal::default(),
            run: Signal::default(),
            tick: Signal::default(),
            start: crate::constant(divider - first),
            almost: crate::constant(divider - 2),
            used_bits: crate::constant(divider.next_power_of_two() - 1),
            count: DFF::default(),
            due: DFF::default(),
        }
    }
}

impl Logic for BitTimer {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, count, due);
        self.count.d.next = (self.count.q.val() + 1) & self.used_bits.val();
        if self.due.q.val() {
            self.count.d.next = 0.into();
        }
        if !self.run.val() {
            self.count.d.next = self.start.val();
        }
        self.due.d.next = self.run.val() && (self.count.q.val() == self.almost.val());
        self.tick.next = self.due.q.val();
    }
}

/// Samples each bit in its middle. `valid` is high for one cycle during the stop bit, and `data`
/// holds for at least seven more. There is no back-pressure. A byte without a stop bit is
/// dropped. It needs no reset: it is idle one byte after the line is.
#[derive(LogicBlock, SmartDefault)]
pub struct Receiver {
    pub clock: Signal<In, Clock>,
    pub line: Signal<In, bool>,
    pub data: Signal<Out, Bits<8>>,
    pub valid: Signal<Out, bool>,
    /// Inverted, so that the power-up value is an idle line.
    #[default(crate::delay::Delay::new(2))]
    low: crate::delay::Delay<bool>,
    #[default(BitTimer::new(4, 2))]
    timer: BitTimer,
    receiving: DFF<bool>,
    bit_number: DFF<Bits<4>>,
    shifter: DFF<Bits<8>>,
    high: Signal<Local, bool>,
    complete: DFF<bool>,
}

impl Receiver {
    pub fn new(divider: usize) -> Self {
        Self {
            timer: BitTimer::new(divider, divider / 2),
            ..Self::default()
        }
    }
}

impl Logic for Receiver {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, receiving, bit_number, shifter);
        clock!(self, clock, low, timer, complete);
        self.low.d.next = !self.line.val();
        self.high.next = !self.low.q.val();
        self.timer.run.next = self.receiving.q.val();
        self.complete.d.next = false;
        if !self.receiving.q.val() {
            self.receiving.d.next = self.low.q.val();
            self.bit_number.d.next = 0.into();
        } else if self.timer.tick.val() {
            self.bit_number.d.next = self.bit_number.q.val() + 1;
            if self.bit_number.q.val() == 0 {
                // A start bit that is gone by its middle was a glitch.
                self.receiving.d.next = self.low.q.val();
            } else if self.bit_number.q.val() == 9 {
                self.receiving.d.next = false;
                self.complete.d.next = self.high.val();
            } else {
                self.shifter.d.next = (self.shifter.q.val() >> 1).replace_bit(7, self.high.val());
            }
        }
        self.data.next = self.shifter.q.val();
        self.valid.next = self.complete.q.val();
    }
}

/// Takes `data` in a cycle in which `start` and `ready` are both high, and is ready again when
/// the stop bit has ended. It needs no reset.
#[derive(LogicBlock, SmartDefault)]
pub struct Transmitter {
    pub clock: Signal<In, Clock>,
    pub data: Signal<In, Bits<8>>,
    pub start: Signal<In, bool>,
    pub ready: Signal<Out, bool>,
    pub line: Signal<Out, bool>,
    #[default(BitTimer::new(4, 4))]
    timer: BitTimer,
    sending: DFF<bool>,
    bit_number: DFF<Bits<4>>,
    /// Inverted, so that the zeros which fill it are a stop bit and an idle line.
    shifter: DFF<Bits<9>>,
    inverted: Signal<Local, Bits<8>>,
}

impl Transmitter {
    pub fn new(divider: usize) -> Self {
        Self {
            timer: BitTimer::new(divider, divider),
            ..Self::default()
        }
    }
}

impl Logic for Transmitter {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, sending, bit_number, shifter);
        clock!(self, clock, timer);
        self.timer.run.next = self.sending.q.val();
        self.inverted.next = !self.data.val();
        if !self.sending.q.val() {
            self.bit_number.d.next = 0.into();
            if self.start.val() {
                self.sending.d.next = true;
                self.shifter.d.next = (bit_cast::<9, 8>(self.inverted.val()) << 1) | 1;
            }
        } else if self.timer.tick.val() {
            self.shifter.d.next = self.shifter.q.val() >> 1;
            self.bit_number.d.next = self.bit_number.q.val() + 1;
            self.sending.d.next = self.bit_number.q.val() != 9;
        }
        self.ready.next = !self.sending.q.val();
        self.line.next = !self.shifter.q.val().get_bit(0);
    }
}

/// Inverts the top bit of every byte on a serial line, for a [`Receiver`] behind it.
///
/// Latency 3. No handshake, and no reset: it is idle one byte after the line is.
#[derive(LogicBlock, SmartDefault)]
pub struct TopBitInverter {
    pub clock: Signal<In, Clock>,
    pub line: Signal<In, bool>,
    pub inverted: Signal<Out, bool>,
    /// Like the other levels here, inverted so that the power-up value is an idle line.
    #[default(crate::delay::Delay::new(2))]
    low: crate::delay::Delay<bool>,
    was_low: DFF<bool>,
    /// Ticks in the last cycle of each bit.
    #[default(BitTimer::new(4, 3))]
    timer: BitTimer,
    in_byte: DFF<bool>,
    bit_number: DFF<Bits<4>>,
    inverted_low: DFF<bool>,
}

impl TopBitInverter {
    pub fn new(divider: usize) -> Self {
        Self {
            timer: BitTimer::new(divider, divider - 1),
            ..Self::default()
        }
    }
}

impl Logic for TopBitInverter {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, in_byte, bit_number);
        clock!(self, clock, low, was_low, timer, inverted_low);
        self.low.d.next = !self.line.val();
        self.was_low.d.next = self.low.q.val();
        self.timer.run.next = self.in_byte.q.val();
        if !self.in_byte.q.val() {
            // An edge, since a slow sender's top bit may outlast ours.
            self.in_byte.d.next = self.low.q.val() && !self.was_low.q.val();
        } else if self.timer.tick.val() {
            self.bit_number.d.next = self.bit_number.q.val() + 1;
            if self.bit_number.q.val().get_bit(3) {
                self.bit_number.d.next = 0.into();
                self.in_byte.d.next = false;
            }
        }
        self.inverted_low.d.next = self.low.q.val() ^ self.bit_number.q.val().get_bit(3);
        self.inverted.next = !self.inverted_low.q.val();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn top_bits_are_inverted_for_a_sender_that_is_three_per_cent_off() {
        const DIVIDER: usize = 33;
        let bytes = [0x00, 0xFF, 0x80, 0x7F, 0x7F, 0x55, 0xAA, 0x00];
        for sender_divider in [DIVIDER - 1, DIVIDER, DIVIDER + 1] {
            let mut inverter = TopBitInverter::new(DIVIDER);
            let mut receiver = Receiver::new(DIVIDER);
            let framed = bytes.iter().map(|byte| 1 << 9 | byte << 1).chain([0x3FF]);
            let bits = framed.flat_map(|word: u64| (0..10).map(move |bit| word >> bit & 1 == 1));
            let mut received = Vec::new();
            for level in bits.flat_map(|bit| std::iter::repeat_n(bit, sender_divider)) {
                inverter.line.next = level;
                receiver.line.next = !inverter.inverted_low.q.val();
                for clock in [false, true] {
                    (inverter.clock.next, receiver.clock.next) = (clock.into(), clock.into());
                    assert!(simulate(&mut inverter, 100) && simulate(&mut receiver, 100));
                }
                received.extend(receiver.valid.val().then(|| receiver.data.val().to_u64()));
            }
            assert_eq!(received, bytes.map(|byte| byte ^ 0x80));
        }
    }
}
