//! A board's design for each method.

use std::sync::Once;

use queens_hdl::{Design, Gateware, colours};
use serde::Deserialize;

use super::{Board, Pll};
use crate::failure::bad_input;
use crate::method::MethodName;
use crate::output::advise;

/// No colours engine is built for less.
const SMALLEST_COLOURS_N: u8 = 8;

/// The block RAMs of a colours engine for N = 29, and for N = 30, whose table is larger.
const BLOCK_RAMS: (u32, u32) = (7, 12);

/// The parameters of a build.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct DesignChoice {
    /// What the engines do. In a board file, the table's name says it.
    #[serde(skip, default = "original_method")]
    pub method: MethodName,
    /// The number of engines.
    pub engines: u8,
    /// The clock to aim for. The PLL gives the nearest that is no faster.
    pub clock_mhz: f64,
    /// The placer's seed.
    pub seed: u32,
    /// The largest board to serve.
    pub max_n: u8,
    /// The UART's rate.
    pub baud: u32,
}

impl DesignChoice {
    /// A colours design for N = 29, with the engines for N = 30 that its block RAM would hold.
    pub fn widened_to(self, n: u8) -> Option<Self> {
        let (narrow, wide) = BLOCK_RAMS;
        // A chip that is full still has a few to spare.
        let engines = (u32::from(self.engines) * narrow + narrow / 2) / wide;
        let applies = (self.method, self.max_n, n) == (MethodName::Colours, 29, 30);
        applies.then_some(Self {
            engines: engines.max(1) as u8,
            max_n: n,
            ..self
        })
    }
}

/// The `[designs]` of a board file.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Designs {
    coronal: Option<DesignChoice>,
    #[serde(alias = "colors")]
    colours: Option<DesignChoice>,
}

/// What a file means when it names no method.
pub fn original_method() -> MethodName {
    MethodName::Coronal
}

/// The side of the smallest coronal engine that serves every N up to `max_n`, with two rings.
pub fn side_for(max_n: u8) -> anyhow::Result<u8> {
    Design::smallest_side(max_n.saturating_sub(4))
        .ok_or_else(|| bad_input(format!("no engine serves N = {max_n}")))
}

impl Board {
    /// What to build for each method when nothing is overridden, the default method's first.
    pub fn designs(&self) -> impl Iterator<Item = DesignChoice> + use<> {
        let coronal = self.designs.coronal.or(self.design);
        let colours = self.designs.colours.map(|design| DesignChoice {
            method: MethodName::Colours,
            ..design
        });
        coronal.into_iter().chain(colours)
    }

    /// The design for one method.
    pub fn design(&self, method: MethodName) -> anyhow::Result<DesignChoice> {
        let design = self.designs().find(|design| design.method == method);
        design.ok_or_else(|| {
            let (name, other) = (&self.name, self.default_method());
            bad_input(format!(
                "{name} has no {method} design; use --method {other}"
            ))
        })
    }

    /// Coronal, on which scripts rely, unless the board has only a colours design.
    pub fn default_method(&self) -> MethodName {
        let first = self.designs().next();
        first.expect("a valid board has a design").method
    }

    /// The design that a `--method`, or the lack of one, means. Says once when the default
    /// passes over a faster design.
    pub fn design_for(&self, wish: Option<MethodName>) -> anyhow::Result<DesignChoice> {
        static ADVICE: Once = Once::new();
        if wish.is_none() && self.designs().count() > 1 {
            ADVICE.call_once(|| {
                advise("Using the coronal design, which is the default; --method colours is much faster");
            });
        }
        self.design(wish.unwrap_or_else(|| self.default_method()))
    }

    /// A design for a method that the board's file does not cover, on the other design's clock
    /// and link.
    pub fn borrowed_design(&self, method: MethodName) -> anyhow::Result<DesignChoice> {
        Ok(DesignChoice {
            method,
            engines: 1,
            max_n: match method {
                MethodName::Colours => 29,
                _ => 27,
            },
            ..self.design(self.default_method())?
        })
    }

    /// What one of the board's designs is called in the manifest and in file names.
    pub fn design_name(&self, method: MethodName) -> String {
        match method == original_method() {
            true => self.name.clone(),
            false => format!("{}-{method}", self.name),
        }
    }

    /// The gateware for this board, at the clock that its PLL really makes.
    pub fn gateware(&self, choice: &DesignChoice) -> anyhow::Result<Gateware> {
        choice.check().map_err(bad_input)?;
        let clock_khz = Pll::at_most(self, choice.clock_mhz)?.khz();
        let (number, engines, baud) = (self.number, choice.engines, choice.baud);
        let gateware = match choice.method {
            MethodName::Coronal => {
                let side = side_for(choice.max_n)?;
                Design::for_board(number, side, engines, clock_khz, baud).map(Gateware::from)
            }
            MethodName::Colours => {
                let max_n = choice.max_n.max(SMALLEST_COLOURS_N);
                colours::Design::for_board(number, max_n, engines, clock_khz, baud)
                    .map(Gateware::from)
            }
            MethodName::Join => return Err(bad_input("the join runs only on the CPU")),
        };
        gateware.map_err(bad_input)
    }

    pub(super) fn check_designs(&self) -> Result<(), String> {
        if self.design.is_some() && self.designs.coronal.is_some() {
            return Err("[design] is short for [designs.coronal]; give only one of them".into());
        }
        if self.designs().next().is_none() {
            return Err("it needs [designs.colours], [designs.coronal] or both".into());
        }
        self.designs().try_for_each(|design| {
            let table = match design.method {
                MethodName::Coronal if self.design.is_some() => "design".to_owned(),
                method => format!("designs.{method}"),
            };
            design.check().map_err(|cause| format!("{table}.{cause}"))
        })
    }
}
