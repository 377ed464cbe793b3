//! The fastest clock that a chip's own parts can take. nextpnr times only the paths between them.
//!
//! Every design has block RAM, which on each chip is the slowest part with a known limit. The PLL
//! is kept within its limits where its settings are chosen.

use std::fmt;

use crate::board::{Chip, Family};

/// A part and its fastest clock.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Limit {
    part: &'static str,
    pub(super) mhz: f64,
}

impl fmt::Display for Limit {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let mhz = (self.mhz * 10.0).floor() / 10.0;
        write!(
            formatter,
            "this chip's {} takes at most {mhz} MHz",
            self.part
        )
    }
}

/// The limit that a clock passes, if any. `configuration` is an ECP5's text, once there is one.
pub(super) fn passed(chip: &Chip, configuration: &str, clock_mhz: f64) -> Option<Limit> {
    let (part, mhz) = match chip.family {
        // The shortest clock pulses in picoseconds, from `timing/speed_*/cells.json` in Project
        // Trellis. LUT RAM and flip-flops take pulses of 1,134 at any grade.
        Family::Ecp5 => {
            let (normal, read_first) = match chip.speed.as_deref() {
                Some("8") => (1842.0, 2335.0),
                Some("7") => (1967.0, 2581.0),
                _ => (2359.0, 3235.0),
            };
            match configuration.contains("READBEFOREWRITE") {
                true => (
                    "block RAM, when it reads before writing,",
                    0.5e6 / read_first,
                ),
                false => ("block RAM", 0.5e6 / normal),
            }
        }
        // Lattice's data sheets for the UltraPlus and the LP. An HX's RAM outruns its PLL.
        Family::Ice40 if chip.device.starts_with('u') => ("block RAM", 150.0),
        Family::Ice40 if chip.device.starts_with("lp") => ("block RAM", 240.0),
        // Gowin's data sheets for the GW1N series.
        Family::Gowin if chip.device.starts_with("GW1N") => ("block RAM", 190.0),
        // A GW2A's is reported as 380 MHz, or this when it reads before writing.
        Family::Gowin => ("block RAM", 230.0),
        Family::Ice40 | Family::Xilinx7 => return None,
    };
    (clock_mhz > mhz).then_some(Limit { part, mhz })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::board::Board;

    #[test]
    fn an_ecp5s_limit_follows_its_grade_and_its_rams_mode() {
        let mut chip = Board::find("ulx3s-25f").unwrap().chip;
        let slow_mode = "enum: EBR0.DP16KD.WRITEMODE_A READBEFOREWRITE";
        for (grade, configuration, allowed, refused) in [
            ("6", "", 211.9, 212.0),
            ("6", slow_mode, 154.5, 154.6),
            ("7", "", 254.1, 254.2),
            ("8", slow_mode, 214.1, 214.2),
        ] {
            chip.speed = Some(grade.into());
            assert_eq!(passed(&chip, configuration, allowed), None);
            let limit = passed(&chip, configuration, refused).unwrap().to_string();
            assert!(
                limit.ends_with(&format!("at most {allowed} MHz")),
                "{limit}"
            );
        }
    }
}
