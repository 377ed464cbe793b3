//! What a board file says. `docs/add-a-board.md` explains each key to users.

use std::fmt;

use serde::Deserialize;

use super::designs::{DesignChoice, Designs};

/// One FPGA board.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Board {
    /// What `--board` calls it.
    pub name: String,
    /// What people call it.
    pub title: String,
    /// The number in its greeting; 0 is no particular board.
    pub number: u8,
    /// The chip's full part number.
    pub part: String,
    /// The frequency at the clock pin.
    pub oscillator_mhz: f64,
    /// The most current that the core's supply is rated for.
    pub core_regulator_amps: Option<f64>,
    /// Short for the coronal design.
    pub(super) design: Option<DesignChoice>,
    #[serde(default)]
    pub(super) designs: Designs,
    /// The chip, as the tools name it.
    pub chip: Chip,
    /// Where the signals leave the chip.
    pub pins: Pins,
    /// How a bitstream gets there.
    pub loader: Loader,
}

/// A chip, as the tools name it.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Chip {
    /// Chooses the tools and the PLL.
    pub family: Family,
    /// The die: `up5k`, `25k`, `GW1N-9C` or `7a35t`.
    pub device: String,
    /// The package, except for Gowin, whose part number says it.
    pub package: Option<String>,
    /// The speed grade of an ECP5.
    pub speed: Option<String>,
    /// Lookup tables on the die.
    pub cells: u32,
    /// The JTAG identity that an ECP5 or Gowin bitstream must carry.
    pub idcode: Option<u32>,
    /// Whether the clock pin of an iCE40 is the PLL's dedicated pad.
    #[serde(default)]
    pub pll_owns_clock_pad: bool,
}

/// A family of chips that share tools and primitives.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Family {
    /// Lattice iCE40.
    Ice40,
    /// Lattice ECP5.
    Ecp5,
    /// Gowin LittleBee and Arora.
    Gowin,
    /// Xilinx 7 series, which only Vivado routes.
    Xilinx7,
}

/// The pins in use, named from the FPGA's side.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Pins {
    /// The oscillator.
    pub clock: Pin,
    /// The other half of a differential oscillator.
    pub clock_negative: Option<Pin>,
    /// Bytes from the host.
    pub receive: Pin,
    /// Bytes to the host.
    pub transmit: Pin,
    /// The status LED.
    pub led: Option<Pin>,
    /// The level that lights it.
    pub led_lit_when: Option<Level>,
    /// Outputs that must be high for the board to stay up.
    #[serde(default)]
    pub drive_high: Vec<Pin>,
    /// Inputs that must be pulled up weakly for the board to stay up.
    #[serde(default)]
    pub pull_up: Vec<Pin>,
}

/// One pin of the package.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Pin {
    /// Its number or ball.
    pub site: String,
    /// Its I/O standard. An iCE40 takes none.
    pub standard: Option<String>,
}

/// A logic level.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Level {
    /// Zero.
    Low,
    /// One.
    High,
}

/// How openFPGALoader reaches the board.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Loader {
    /// Its name for the board.
    pub board: String,
    /// Its name for the JTAG cable, where the board has no programmer of its own.
    pub cable: Option<String>,
    /// The programmer's vendor and product.
    pub usb_id: UsbId,
    /// Where the UART is, seen from the programmer.
    pub wiring: Wiring,
    /// What can be loaded.
    pub memories: Vec<Memory>,
    /// Advice for when loading fails, or the loaded design does not answer.
    pub hint: Option<String>,
}

/// Where a board's UART is, seen from its programmer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Wiring {
    /// One USB device: the programmer is interface 0 and the UART interface 1.
    SecondInterface,
    /// One interface serves both, so the port disappears during loading.
    SharedInterface,
    /// Two USB devices.
    SeparateDevice,
}

/// Where a bitstream can go.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Memory {
    /// The FPGA itself, until the power goes
    Sram,
    /// The configuration flash, replacing what it holds
    Flash,
}

/// A USB vendor and product, written `0403:6010`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Deserialize)]
#[serde(try_from = "String")]
pub struct UsbId {
    /// The vendor's number.
    pub vendor: u16,
    /// The product's number.
    pub product: u16,
}

impl Pins {
    /// Every pin, with the name of its port on the board wrapper.
    pub fn by_port(&self) -> Vec<(String, &Pin)> {
        let signals = [
            ("clock", Some(&self.clock)),
            ("clock_negative", self.clock_negative.as_ref()),
            ("receive", Some(&self.receive)),
            ("transmit", Some(&self.transmit)),
            ("led", self.led.as_ref()),
        ];
        let mut ports: Vec<_> = signals
            .into_iter()
            .filter_map(|(name, pin)| Some((name.to_owned(), pin?)))
            .collect();
        for (name, pins) in [("drive_high", &self.drive_high), ("pull_up", &self.pull_up)] {
            let numbered = pins.iter().enumerate();
            ports.extend(numbered.map(|(index, pin)| (format!("{name}_{index}"), pin)));
        }
        ports
    }
}

impl TryFrom<String> for UsbId {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let number = |digits| u16::from_str_radix(digits, 16).ok();
        text.split_once(':')
            .and_then(|(vendor, product)| number(vendor).zip(number(product)))
            .map(|(vendor, product)| Self { vendor, product })
            .ok_or_else(|| format!("'{text}' is not a USB ID such as 0403:6010"))
    }
}

impl fmt::Display for Memory {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(match self {
            Self::Sram => "sram",
            Self::Flash => "flash",
        })
    }
}

impl fmt::Display for UsbId {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{:04x}:{:04x}", self.vendor, self.product)
    }
}
