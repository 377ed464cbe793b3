//! Everything that goes into a build, and the fingerprint that stands for it.

use std::fs;
use std::path::Path;

use anyhow::Context;
use sha2::{Digest, Sha256};

use super::manifest::Stamp;
use super::recipe;
use crate::board::{Board, DesignChoice, Family, Pll};

/// What goes to the placer, what comes back, and what the router makes of that.
pub(super) const PACKED_FILE: &str = "packed.json";
pub(super) const PLACED_FILE: &str = "placed.json";
pub(super) const WIRED_FILE: &str = "wired.json";

/// How much of the work a run of nextpnr does.
#[derive(Clone, Copy, Debug)]
pub(super) enum Run {
    Whole,
    /// Before our own placer.
    Pack,
    /// After it, where our own router cannot be used.
    Route,
    /// After our own router: nextpnr checks its work, and adds the clocks.
    Finish,
}

/// The inputs of one build.
#[derive(Clone, Debug)]
pub struct Sources {
    /// The board.
    pub board: Board,
    /// The parameters, with the clock and the largest N that they really come to.
    pub stamp: Stamp,
    /// The portable gateware, module `top`.
    pub gateware: String,
    /// The pins and the PLL around it, module `board`.
    pub wrapper: String,
}

/// A SHA-256 checksum in hexadecimal.
pub fn checksum(bytes: impl AsRef<[u8]>) -> String {
    format!("{:x}", Sha256::digest(bytes))
}

/// Writes a file, naming it on failure.
pub(super) fn write(path: &Path, contents: impl AsRef<[u8]>) -> anyhow::Result<()> {
    crate::output::spare_ledgers(path)?;
    fs::write(path, contents).with_context(|| format!("cannot write {}", path.display()))
}

/// Reads a text file, naming it on failure.
pub(super) fn read(path: &Path) -> anyhow::Result<String> {
    fs::read_to_string(path).with_context(|| format!("cannot read {}", path.display()))
}

impl Sources {
    /// Generates the Verilog.
    pub fn new(board: &Board, choice: &DesignChoice) -> anyhow::Result<Self> {
        let design = board.gateware(choice)?;
        let identity = design.identity()?;
        let pll = Pll::at_most(board, choice.clock_mhz)?;
        Ok(Self {
            board: board.clone(),
            stamp: Stamp {
                method: choice.method,
                design_hash: format!("{:08x}", identity.design_hash),
                engines: choice.engines,
                clock_mhz: pll.rounded_mhz(),
                seed: choice.seed,
                max_n: identity.max_n(),
                baud: choice.baud,
            },
            gateware: design.verilog()?,
            wrapper: board.wrapper(&pll),
        })
    }

    fn script(&self) -> String {
        let synthesis = recipe::synthesis_script(&self.board.chip, &self.stamp);
        // An older nextpnr does not know the cells in which Yosys remembers the hierarchy.
        synthesis + "delete t:$scopeinfo\ntee -o cells.json stat -json\nwrite_json netlist.json\n"
    }

    /// Puts the files into a build directory.
    pub(super) fn write(&self, directory: &Path) -> anyhow::Result<()> {
        fs::create_dir_all(directory)
            .with_context(|| format!("cannot create {}", directory.display()))?;
        write(&directory.join("top.v"), &self.gateware)?;
        write(&directory.join("board.v"), &self.wrapper)?;
        write(&directory.join("synthesis.ys"), self.script())?;
        let pin_file_name = self.board.chip.family.pin_file_name();
        write(&directory.join(pin_file_name), self.board.pin_file())
    }

    /// nextpnr's whole command line for one of its runs.
    pub(super) fn nextpnr_arguments(&self, run: Run) -> Vec<String> {
        let Board { chip, part, .. } = &self.board;
        let device = &chip.device;
        let package = chip.package.as_deref().unwrap_or_default();
        let speed = chip.speed.as_deref().unwrap_or_default();
        let pins = chip.family.pin_file_name();
        let routed = routed_file_name(chip.family);
        let (target, input, output) = match chip.family {
            Family::Ice40 => (format!("--{device} --package {package}"), "--pcf ", "--asc"),
            Family::Ecp5 => (
                format!("--{device} --package {package} --speed {speed}"),
                "--lpf ",
                "--textcfg",
            ),
            Family::Gowin | Family::Xilinx7 => (
                format!("--device {part} --vopt family={device}"),
                "--vopt cst=",
                "--write",
            ),
        };
        let input = format!("--json netlist.json {input}{pins}");
        let output = format!("--report report.json {output} {routed}");
        let files = match run {
            Run::Whole => format!("{input} {output}"),
            Run::Pack => format!("{input} --pack-only --write {PACKED_FILE}"),
            Run::Route => format!("--json {PLACED_FILE} --no-pack {output}"),
            Run::Finish => format!("--json {WIRED_FILE} --no-pack {output}"),
        };
        // Timing is judged from the report, which a failing nextpnr would not write.
        let line = format!(
            "{target} {files} --timing-allow-fail --freq {} --seed {}",
            self.stamp.clock_mhz, self.stamp.seed
        );
        let options = match run {
            Run::Finish => recipe::FINISHING_OPTIONS,
            _ => recipe::routing_options(chip),
        };
        line.split_whitespace()
            .chain(options.iter().copied())
            .map(str::to_owned)
            .collect()
    }

    /// Equal for builds whose netlists are the same.
    pub(super) fn netlist_fingerprint(&self) -> String {
        checksum(format!(
            "{}{}{}",
            self.gateware,
            self.wrapper,
            self.script()
        ))
    }

    /// Equal for builds whose routing is the same.
    pub fn fingerprint(&self) -> String {
        let mut routing = self.nextpnr_arguments(Run::Whole).join(" ");
        if recipe::uses_own_placer(&self.board.chip) {
            let (placer, router) = (queens_placer::REVISION, queens_placer::Router::REVISION);
            routing += &format!(" placer {placer} router {router}");
        }
        checksum(self.netlist_fingerprint() + &self.board.pin_file() + &routing)
    }
}

/// What nextpnr writes and the packer reads.
pub(super) fn routed_file_name(family: Family) -> &'static str {
    match family {
        Family::Ice40 => "routed.asc",
        Family::Ecp5 => "routed.config",
        Family::Gowin | Family::Xilinx7 => "routed.json",
    }
}
