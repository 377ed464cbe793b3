//! The parameters of a build, and the gateware that they give.

use queens_protocol::Identity;
use queens_protocol::layout::VERSION;

use super::engine::Engine;
use super::top::{Array, Top};
use crate::circuit::{Circuit, connected};
use crate::gateware::{DesignError, Gateware, require};
use crate::link::{Link, Parameters};

/// Widths are const generics, so each side that can be built is listed here. Each adds some
/// twenty seconds of compiling.
macro_rules! sides {
    ($($side:literal),+) => {
        const SIDES: &[u8] = &[$($side),+];

        fn top_of_side(design: &Design, identity: Identity) -> Option<Box<dyn Circuit>> {
            match design.side {
                $($side => Some(top::<$side, { 2 * $side - 1 }>(design, identity)),)+
                _ => None,
            }
        }

        /// One engine without the link, or `None` if engines do not come with that side.
        pub fn bare_engine(side: u8) -> Option<Box<dyn Circuit>> {
            match side {
                $($side => Some(connected(Engine::<$side, { 2 * $side - 1 }>::default())),)+
                _ => None,
            }
        }
    };
}
sides!(8, 12, 23, 24);

fn top<const M: usize, const D: usize>(design: &Design, identity: Identity) -> Box<dyn Circuit> {
    let engines = (0..design.engines).map(|number| {
        let fault = design.fault.filter(|fault| fault.engine == number);
        Engine::<M, D>::with_stuck_columns(fault.map_or(0, |fault| 1 << fault.column))
    });
    connected(Top::new(
        Link::new(identity, design.side, design.baud_divider as usize),
        Array::new(engines),
    ))
}

/// A deliberate fault, to test that hosts catch one: a bit of an engine's column mask is stuck
/// at one. The design hash does not show it, as it would not show a broken chip.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct StuckBit {
    /// The faulty engine.
    pub engine: u8,
    /// The column that always looks free.
    pub column: u8,
}

/// Everything that the coronal gateware depends on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Design {
    /// The side of the engines' board: the largest N, less four.
    pub side: u8,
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

impl Design {
    /// A design that wastes few cycles on its UART, and names a nominal 100 MHz.
    pub fn for_simulation(side: u8, engines: u8) -> Self {
        Self::with_link(side, Parameters::for_simulation(engines))
    }

    /// A design for a real clock, which sends a status four to eight times a second.
    pub fn for_board(
        board: u8,
        side: u8,
        engines: u8,
        clock_khz: u32,
        baud: u32,
    ) -> Result<Self, DesignError> {
        let design = Self::with_link(
            side,
            Parameters::for_board(board, engines, clock_khz, baud)?,
        );
        design.validate().map(|()| design)
    }

    /// The smallest side that engines come with and that is at least this one.
    pub fn smallest_side(at_least: u8) -> Option<u8> {
        SIDES.iter().copied().find(|&side| side >= at_least)
    }

    /// Checks every parameter.
    pub fn validate(&self) -> Result<(), DesignError> {
        let Self {
            side,
            engines,
            fault,
            ..
        } = *self;
        require(SIDES.contains(&side), || {
            format!("engines come with sides {SIDES:?}, not {side}")
        })?;
        self.link().validate()?;
        require(
            fault.is_none_or(|fault| fault.engine < engines && fault.column < side),
            || "the stuck bit is outside the design".into(),
        )
    }

    /// What the gateware says in its greeting. The hash covers the Verilog and the parameters.
    pub fn identity(&self) -> Result<Identity, DesignError> {
        Gateware::from(*self).identity()
    }

    /// The gateware, ready for rust-hdl's simulator.
    pub fn circuit(&self) -> Result<Box<dyn Circuit>, DesignError> {
        Gateware::from(*self).circuit()
    }

    /// The Verilog. Its module `top` has the ports `clock`, `reset`, `receive`, `transmit` and
    /// `led`, and holds no vendor primitive.
    pub fn verilog(&self) -> Result<String, DesignError> {
        Gateware::from(*self).verilog()
    }

    fn with_link(side: u8, link: Parameters) -> Self {
        Self {
            side,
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

    pub(crate) fn identity_with(&self, design_hash: u32) -> Identity {
        self.link().identity(VERSION, self.side, design_hash)
    }

    pub(crate) fn build(&self, design_hash: u32) -> Result<Box<dyn Circuit>, DesignError> {
        top_of_side(self, self.identity_with(design_hash))
            .ok_or_else(|| DesignError(format!("no engine has side {}", self.side)))
    }
}
