//! A design of either method, and the hash by which it is known.

use std::collections::HashMap;
use std::sync::{LazyLock, Mutex, PoisonError};

use queens_protocol::Identity;
use sha2::{Digest, Sha256};

use crate::circuit::Circuit;
use crate::link::Parameters;
use crate::{Design, colours};

/// Why a design cannot be built.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct DesignError(pub(crate) String);

pub fn require(holds: bool, message: impl FnOnce() -> String) -> Result<(), DesignError> {
    if holds {
        Ok(())
    } else {
        Err(DesignError(message()))
    }
}

/// A design of either method.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Gateware {
    /// Completes coronal units.
    Coronal(Design),
    /// Counts by the colour product.
    Colours(colours::Design),
}

impl From<Design> for Gateware {
    fn from(design: Design) -> Self {
        Self::Coronal(design)
    }
}

impl From<colours::Design> for Gateware {
    fn from(design: colours::Design) -> Self {
        Self::Colours(design)
    }
}

impl Gateware {
    /// Clock cycles in a bit on the UART.
    pub fn baud_divider(&self) -> u32 {
        self.link().baud_divider
    }

    /// What the gateware says in its greeting. The hash covers the Verilog and the parameters.
    pub fn identity(&self) -> Result<Identity, DesignError> {
        Ok(match self {
            Self::Coronal(design) => {
                design.validate()?;
                design.identity_with(self.design_hash()?)
            }
            Self::Colours(design) => {
                design.validate()?;
                design.identity_with(self.design_hash()?)
            }
        })
    }

    /// The gateware, ready for rust-hdl's simulator.
    #[doc(hidden)]
    pub fn circuit(&self) -> Result<Box<dyn Circuit>, DesignError> {
        self.build(self.identity()?.design_hash)
    }

    /// The Verilog. Its module `top` has the ports `clock`, `reset`, `receive`, `transmit` and
    /// `led`, and holds no vendor primitive.
    pub fn verilog(&self) -> Result<String, DesignError> {
        Ok(self.circuit()?.verilog())
    }

    /// The Verilog of one engine alone. Its module `queens_engine` has the ports of
    /// [`Engine`](crate::Engine) or [`colours::Engine`], with the fields of each packed from bit 0.
    pub fn engine_verilog(&self) -> Result<String, DesignError> {
        let engine = match self {
            Self::Coronal(design) => design
                .validate()
                .map(|()| crate::bare_engine(design.side))?
                .expect("a valid design has an engine"),
            Self::Colours(design) => colours::bare_engine(design)?,
        };
        // rust-hdl names the outermost module `top`, and the others by their paths from it.
        Ok(engine
            .verilog()
            .replace(" top$", " queens_engine$")
            .replace(" top(", " queens_engine("))
    }

    fn link(&self) -> Parameters {
        match self {
            Self::Coronal(design) => design.link(),
            Self::Colours(design) => design.link(),
        }
    }

    fn build(&self, design_hash: u32) -> Result<Box<dyn Circuit>, DesignError> {
        match self {
            Self::Coronal(design) => design.build(design_hash),
            Self::Colours(design) => Ok(design.build(design_hash)),
        }
    }

    /// The same without its deliberate fault, and with this many engines.
    fn sound(mut self, engines: u8) -> Self {
        match &mut self {
            Self::Coronal(design) => (design.fault, design.engines) = (None, engines),
            Self::Colours(design) => (design.fault, design.engines) = (None, engines),
        }
        self
    }

    fn design_hash(&self) -> Result<u32, DesignError> {
        // Generating Verilog takes a second or so, and hosts ask whenever they connect.
        static HASHES: LazyLock<Mutex<HashMap<Gateware, u32>>> = LazyLock::new(Mutex::default);
        let engines = self.link().engines;
        let mut hashes = HASHES.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(&hash) = hashes.get(&self.sound(engines)) {
            return Ok(hash);
        }
        // Two engines show all the logic that more would, and are quicker to generate.
        let digest = Sha256::new()
            .chain_update(self.sound(engines.min(2)).build(0)?.verilog())
            .chain_update([engines])
            .finalize();
        let hash = u32::from_be_bytes([digest[0], digest[1], digest[2], digest[3]]);
        hashes.insert(self.sound(engines), hash);
        Ok(hash)
    }
}
