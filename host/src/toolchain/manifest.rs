//! What is known about each build, and the bitstreams that are compiled into this program.

use std::collections::BTreeMap;
use std::fmt;

use anyhow::{Context, ensure};
use serde::{Deserialize, Serialize};

use super::bitstream;
use super::sources::checksum;
use crate::board::{Board, DesignChoice, catalogue, original_method};
use crate::method::MethodName;

const FORMAT: u32 = 1;
const SHIPPED_MANIFEST: &str = include_str!("../../../bitstreams/manifest.toml");
const SHIPPED_FILES: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/bitstreams.rs"));

/// `bitstreams/manifest.toml`, by [`Board::design_name`].
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Manifest {
    format: u32,
    /// The designs that have a bitstream.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub bitstreams: BTreeMap<String, Record>,
    /// The designs that only Vivado can route.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub estimates: BTreeMap<String, Estimate>,
}

/// Which design a build holds.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Stamp {
    /// What its engines do.
    #[serde(default = "original_method")]
    pub method: MethodName,
    /// The hash in its greeting, in hexadecimal.
    pub design_hash: String,
    /// The number of engines.
    pub engines: u8,
    /// The clock that the PLL makes.
    pub clock_mhz: f64,
    /// The placer's seed.
    pub seed: u32,
    /// The largest N.
    pub max_n: u8,
    /// The UART's rate.
    pub baud: u32,
}

/// A routed build that meets timing.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Record {
    /// The chip.
    pub part: String,
    /// The file's name.
    pub bitstream: String,
    /// The checksum of the bitstream, once any gzip is undone.
    pub sha256: String,
    /// The design.
    #[serde(flatten)]
    pub stamp: Stamp,
    /// The fingerprint of the Verilog, the pins and the tools' options.
    pub sources_sha256: String,
    /// The fastest clock that nextpnr allows.
    pub routed_mhz: f64,
    /// Lookup tables in use.
    pub cells: u32,
    /// The tools' releases.
    pub tools: Vec<String>,
    /// The command that makes the same file again.
    pub command: String,
    /// Each resource in use, under nextpnr's name for it.
    pub utilisation: BTreeMap<String, Usage>,
}

/// How much of a resource is taken.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Usage {
    /// By the design.
    pub used: u32,
    /// On the chip.
    pub available: u32,
}

/// Yosys's area figures for a design that has not been routed. Its clock is only a target.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Estimate {
    /// The chip.
    pub part: String,
    /// The design.
    #[serde(flatten)]
    pub stamp: Stamp,
    /// Lookup tables, those that serve as shift registers or memory included.
    pub cells: u32,
    /// Flip-flops.
    pub flip_flops: u32,
    /// Block RAM, in halves of 18 kbit.
    pub block_rams: u32,
    /// The tools' releases.
    pub tools: Vec<String>,
    /// The command that makes the same project again.
    pub command: String,
}

impl Manifest {
    /// The manifest that was compiled in.
    pub fn shipped() -> anyhow::Result<Self> {
        Self::parse(SHIPPED_MANIFEST)
    }

    /// The shipped bitstream for a board, unless a file of the user's has altered that board.
    pub fn shipped_for(&self, board: &Board, method: MethodName) -> Option<&Record> {
        let record = self.bitstreams.get(&board.design_name(method));
        record.filter(|_| is_built_in(board))
    }

    /// The shipped bitstream for a board, if it has just these parameters.
    pub fn shipped_as(&self, board: &Board, design: &DesignChoice) -> Option<&Record> {
        let record = self.shipped_for(board, design.method);
        record.filter(|record| record.stamp.choice() == *design)
    }

    /// As [`Self::shipped_for`], for a board that only Vivado can route.
    pub fn estimate_for(&self, board: &Board, method: MethodName) -> Option<&Estimate> {
        let estimate = self.estimates.get(&board.design_name(method));
        estimate.filter(|_| is_built_in(board))
    }

    pub(super) fn parse(text: &str) -> anyhow::Result<Self> {
        let manifest: Self = toml::from_str(text).context("the bitstream manifest is damaged")?;
        ensure!(
            manifest.format == FORMAT,
            "the bitstream manifest has format {}, and this release knows only {FORMAT}",
            manifest.format
        );
        Ok(manifest)
    }
}

fn is_built_in(board: &Board) -> bool {
    catalogue().iter().any(|known| {
        (&known.name, &known.chip, &known.pins) == (&board.name, &board.chip, &board.pins)
            && known.oscillator_mhz == board.oscillator_mhz
    })
}

impl Record {
    /// The compiled-in bitstream that this record of the shipped manifest describes.
    pub fn shipped_bitstream(&self) -> anyhow::Result<Vec<u8>> {
        let name = &self.bitstream;
        let file = SHIPPED_FILES.iter().find(|(file, _)| file == name);
        let (_, compressed) = file.with_context(|| format!("bitstreams/{name} is missing"))?;
        let bytes = bitstream::expand(compressed)?;
        ensure!(
            checksum(&bytes) == self.sha256,
            "bitstreams/{name} does not have the checksum that the manifest gives"
        );
        Ok(bytes)
    }
}

impl Stamp {
    /// The parameters that give this design.
    pub fn choice(&self) -> DesignChoice {
        DesignChoice {
            method: self.method,
            engines: self.engines,
            clock_mhz: self.clock_mhz,
            seed: self.seed,
            max_n: self.max_n,
            baud: self.baud,
        }
    }

    pub(super) fn command(&self, board: &Board) -> String {
        let method = match self.method == original_method() {
            true => String::new(),
            false => format!(" --method {}", self.method),
        };
        format!(
            "queens build --board {}{method} --engines {} --clock {} --seed {} --max-n {} --baud {}",
            board.name, self.engines, self.clock_mhz, self.seed, self.max_n, self.baud
        )
    }
}

impl fmt::Display for Stamp {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let plural = if self.engines == 1 { "" } else { "s" };
        write!(
            formatter,
            "{} {} engine{plural} at {} MHz for N up to {}",
            self.engines, self.method, self.clock_mhz, self.max_n
        )
    }
}
