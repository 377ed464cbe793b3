//! The parameters of a build, and the gateware that they give.

use queens_protocol::Identity;
use queens_protocol::colours::unit::UNIT_DIGITS;
use queens_protocol::colours::{MAX_N, VERSION};

use super::engine::Engine;
use super::geometry::Shape;
use super::top::{Array, Pins, Top};
use crate::circuit::{Circuit, connected};
use crate::gateware::{DesignError, require};
use crate::link::{Link, Parameters};

/// Smaller engines would save next to nothing.
const LEAST_MAX_N: u8 = 8;

/// A deliberate fault, to test that hosts catch one. The design hash does not show it, as it
/// would not show a broken chip.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum StuckBit {
    /// A diagonal looks free to the search, whatever is placed. Only recounting shows this.
    Search {
        /// The faulty engine.
        engine: u8,
        /// Half the diagonal's row plus column, below the largest N.
        bit: u8,
    },
    /// A bit of every table entry is written as one. The engine's own check shows this.
    Table {
        /// The faulty engine.
        engine: u8,
        /// The bit, below 16.
        bit: u8,
    },
}

/// Everything that the gateware depends on. A [`Gateware`](crate::Gateware) builds it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Design {
    /// The largest N, from 8 to 30.
    pub max_n: u8,
    /// The number of engines.
    pub engines: u8,
    /// The board model's number in the greeting.
    pub board: u8,
    /// The clock rate in the greeting.
    pub clock_khz: u32,
    /// Clock cycles in a bit on the UART.
    pub baud_divider: u32,
    /// A status is sent every `2^beat_log2` cycles.
    pub beat_log2: u8,
    /// A deliberate fault.
    pub fault: Option<StuckBit>,
}

/// One engine without the link: engine 0 of a design.
pub fn bare_engine(design: &Design) -> Result<Box<dyn Circuit>, DesignError> {
    design.validate()?;
    Ok(connected(design.engine(0)))
}

impl Design {
    /// A design that wastes few cycles on its UART, and names a nominal 100 MHz.
    pub fn for_simulation(max_n: u8, engines: u8) -> Self {
        Self::with_link(max_n, Parameters::for_simulation(engines))
    }

    /// A design for a real clock, which sends a status four to eight times a second.
    pub fn for_board(
        board: u8,
        max_n: u8,
        engines: u8,
        clock_khz: u32,
        baud: u32,
    ) -> Result<Self, DesignError> {
        let design = Self::with_link(
            max_n,
            Parameters::for_board(board, engines, clock_khz, baud)?,
        );
        design.validate().map(|()| design)
    }

    /// Checks every parameter.
    pub fn validate(&self) -> Result<(), DesignError> {
        let max_n = self.max_n;
        require((LEAST_MAX_N..=MAX_N).contains(&max_n), || {
            format!(
                "the largest N of a colours design is from {LEAST_MAX_N} to {MAX_N}, not {max_n}"
            )
        })?;
        self.link().validate()?;
        let is_inside = |fault| match fault {
            StuckBit::Search { engine, bit } => engine < self.engines && bit < max_n,
            StuckBit::Table { engine, bit } => engine < self.engines && bit < 16,
        };
        require(self.fault.is_none_or(is_inside), || {
            "the stuck bit is outside the design".into()
        })
    }

    fn with_link(max_n: u8, link: Parameters) -> Self {
        Self {
            max_n,
            engines: link.engines,
            board: link.board,
            clock_khz: link.clock_khz,
            baud_divider: link.baud_divider,
            beat_log2: link.beat_log2,
            fault: None,
        }
    }

    pub(crate) fn link(&self) -> Parameters {
        Parameters {
            engines: self.engines,
            board: self.board,
            clock_khz: self.clock_khz,
            baud_divider: self.baud_divider,
            beat_log2: self.beat_log2,
        }
    }

    /// The greeting's side is four less than the largest N, as in version 1.
    pub(crate) fn identity_with(&self, design_hash: u32) -> Identity {
        self.link().identity(VERSION, self.max_n - 4, design_hash)
    }

    pub(crate) fn build(&self, design_hash: u32) -> Box<dyn Circuit> {
        let divider = self.baud_divider as usize;
        let link = Link::new(self.identity_with(design_hash), UNIT_DIGITS, divider);
        let engines = (0..self.engines).map(|number| self.engine(number));
        connected(Pins::new(Top::new(link, Array::new(engines)), divider))
    }

    fn engine(&self, number: u8) -> Engine {
        let mut shape = Shape::new(self.max_n);
        match self.fault {
            Some(StuckBit::Search { engine, bit }) if engine == number => {
                shape.stuck_sums = 1 << bit
            }
            Some(StuckBit::Table { engine, bit }) if engine == number => {
                shape.stuck_entry = 1 << bit
            }
            _ => {}
        }
        Engine::new(shape)
    }
}
