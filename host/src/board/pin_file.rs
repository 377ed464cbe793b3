//! A board's pins and oscillator, in the constraint format of its family's tools.

use super::{Board, Family, Pin};

impl Family {
    /// What the constraint file is called in a build directory.
    pub fn pin_file_name(self) -> &'static str {
        match self {
            Self::Ice40 => "pins.pcf",
            Self::Ecp5 => "pins.lpf",
            Self::Gowin => "pins.cst",
            Self::Xilinx7 => "pins.xdc",
        }
    }
}

impl Board {
    /// The constraint file's text.
    pub fn pin_file(&self) -> String {
        let family = self.chip.family;
        let pins = self.pins.by_port().into_iter();
        let placements: String = pins.map(|(port, pin)| place(family, &port, pin)).collect();
        let mhz = self.oscillator_mhz;
        let outputs = match self.pins.led {
            Some(_) => "transmit led",
            None => "transmit",
        };
        let timing = match family {
            Family::Ice40 => format!("set_frequency clock {mhz}\n"),
            Family::Ecp5 => format!("FREQUENCY PORT \"clock\" {mhz} MHZ;\n"),
            // This format has no timing; nextpnr gets the clock on its command line.
            Family::Gowin => String::new(),
            Family::Xilinx7 => format!(
                "create_clock -name oscillator -period {:.3} [get_ports clock]
set_false_path -from [get_ports receive]
set_false_path -to [get_ports {{{outputs}}}]
",
                1000.0 / mhz
            ),
        };
        placements + &timing
    }
}

fn place(family: Family, port: &str, pin: &Pin) -> String {
    let site = &pin.site;
    let standard = pin.standard.as_deref().unwrap_or_default();
    // A UART idles high, so a bridge without power must not look like a start bit.
    let pulled_up = port == "receive" || port.starts_with("pull_up");
    let pull = |words| if pulled_up { words } else { "" };
    match family {
        Family::Ice40 => format!("set_io {}{port} {site}\n", pull("-pullup yes ")),
        Family::Ecp5 => format!(
            "LOCATE COMP \"{port}\" SITE \"{site}\";\nIOBUF PORT \"{port}\" IO_TYPE={standard}{};\n",
            pull(" PULLMODE=UP")
        ),
        Family::Gowin => format!(
            "IO_LOC \"{port}\" {site};\nIO_PORT \"{port}\" IO_TYPE={standard}{};\n",
            pull(" PULL_MODE=UP")
        ),
        Family::Xilinx7 => format!(
            "set_property -dict {{PACKAGE_PIN {site} IOSTANDARD {standard}{}}} [get_ports {port}]\n",
            pull(" PULLUP TRUE")
        ),
    }
}
