//! The rules that a board file's types do not express.
//!
//! Its words, the title aside, end up in file names, Verilog, Tcl and command lines, so each is
//! held to a small alphabet here and needs no quoting later.

use std::collections::HashMap;
use std::fmt::Display;
use std::ops::RangeInclusive;

use super::{Board, DesignChoice, Family};
use crate::method::MethodName;

const ICE40_DEVICES: &[&str] = &[
    "lp1k", "lp4k", "lp8k", "hx1k", "hx4k", "hx8k", "up3k", "up5k",
];
const ECP5_DEVICES: &[&str] = &[
    "12k", "25k", "45k", "85k", "um-25k", "um-45k", "um-85k", "um5g-25k", "um5g-45k", "um5g-85k",
];
const GOWIN_DEVICES: &[&str] = &["GW1N-9", "GW1N-9C", "GW2A-18", "GW2A-18C"];

pub(super) fn check(board: &Board) -> Result<(), String> {
    word("name", &board.name, "-_")?;
    word("part", &board.part, "-/")?;
    within("number", board.number, 0..=127)?;
    within("oscillator_mhz", board.oscillator_mhz, 3.0..=800.0)?;
    if let Some(amps) = board.core_regulator_amps {
        within("core_regulator_amps", amps, 0.01..=1000.0)?;
    }
    board.check_designs()?;
    check_chip(board)?;
    check_pins(board)?;
    word("loader.board", &board.loader.board, "-_")?;
    if let Some(cable) = &board.loader.cable {
        word("loader.cable", cable, "-_")?;
    }
    if board.loader.memories.is_empty() {
        return Err("loader.memories must list \"sram\", \"flash\" or both".to_owned());
    }
    Ok(())
}

impl DesignChoice {
    /// Names the first parameter that is out of range.
    pub fn check(&self) -> Result<(), String> {
        within("engines", self.engines, 1..=126)?;
        within("clock_mhz", self.clock_mhz, 10.0..=600.0)?;
        within("seed", self.seed, 0..=i32::MAX as u32)?;
        let largest = match self.method {
            MethodName::Colours => 30,
            _ => 28,
        };
        within("max_n", self.max_n, 1..=largest)?;
        within("baud", self.baud, 1200..=12_000_000)
    }
}

fn check_chip(board: &Board) -> Result<(), String> {
    let chip = &board.chip;
    word("chip.device", &chip.device, "-")?;
    within("chip.cells", chip.cells, 1..=10_000_000)?;
    let devices = match chip.family {
        Family::Ice40 => ICE40_DEVICES,
        Family::Ecp5 => ECP5_DEVICES,
        Family::Gowin => GOWIN_DEVICES,
        Family::Xilinx7 => &[],
    };
    if !devices.is_empty() && !devices.contains(&chip.device.as_str()) {
        return Err(format!("chip.device must be one of {}", devices.join(", ")));
    }
    let only = |key: &str, given: bool, families: &[Family]| {
        presence(key, given, families.contains(&chip.family))
    };
    let packaged = [Family::Ice40, Family::Ecp5, Family::Xilinx7];
    only("chip.package", chip.package.is_some(), &packaged)?;
    only("chip.speed", chip.speed.is_some(), &[Family::Ecp5])?;
    let identified = [Family::Ecp5, Family::Gowin];
    only("chip.idcode", chip.idcode.is_some(), &identified)?;
    if chip.pll_owns_clock_pad {
        only("chip.pll_owns_clock_pad", true, &[Family::Ice40])?;
    }
    if board.pins.clock_negative.is_some() {
        only("pins.clock_negative", true, &[Family::Xilinx7])?;
    }
    for (key, value) in [("chip.package", &chip.package), ("chip.speed", &chip.speed)] {
        value.iter().try_for_each(|value| word(key, value, ":"))?;
    }
    Ok(())
}

fn check_pins(board: &Board) -> Result<(), String> {
    if board.pins.led.is_some() != board.pins.led_lit_when.is_some() {
        return Err("pins.led and pins.led_lit_when go together: give both or neither".into());
    }
    let mut users = HashMap::new();
    for (port, pin) in board.pins.by_port() {
        word(&format!("pins.{port}.site"), &pin.site, "")?;
        let key = format!("pins.{port}.standard");
        let needed = board.chip.family != Family::Ice40;
        presence(&key, pin.standard.is_some(), needed)?;
        if let Some(standard) = &pin.standard {
            word(&key, standard, "_")?;
        }
        if let Some(other) = users.insert(pin.site.to_uppercase(), port.clone()) {
            return Err(format!(
                "pins {other} and {port} both use site {}",
                pin.site
            ));
        }
    }
    Ok(())
}

fn presence(key: &str, given: bool, needed: bool) -> Result<(), String> {
    match (given, needed) {
        (false, true) => Err(format!("{key} is needed for this chip family")),
        (true, false) => Err(format!("{key} does not apply to this chip family")),
        _ => Ok(()),
    }
}

fn word(key: &str, text: &str, punctuation: &str) -> Result<(), String> {
    let plain = |character: char| character.is_ascii_alphanumeric();
    let allowed = |character| plain(character) || punctuation.contains(character);
    if text.len() <= 64 && text.starts_with(plain) && text.chars().all(allowed) {
        return Ok(());
    }
    let extra = match punctuation {
        "" => String::new(),
        _ => format!(", with any of \"{punctuation}\" after the first"),
    };
    Err(format!(
        "{key} must be 1 to 64 letters and digits{extra}, not {text:?}"
    ))
}

fn within<T: PartialOrd + Display>(
    key: &str,
    value: T,
    range: RangeInclusive<T>,
) -> Result<(), String> {
    if range.contains(&value) {
        return Ok(());
    }
    let (low, high) = range.into_inner();
    Err(format!("{key} must be from {low} to {high}, not {value}"))
}
