//! `queens devices`: what is attached, and what it says about itself.

use std::io::Write;
use std::time::Duration;

use queens_protocol::Identity;
use serde_json::{Value, json};

use crate::board::Board;
use crate::device::{Fault, is_simulated, listen};
use crate::method::MethodName;
use crate::output::{on_one_line, printable};
use crate::usb::{Listing, SystemUsb, Usb, UsbPort};

/// Long enough for a heartbeat at each usual baud rate.
const LISTENING: Duration = Duration::from_secs(3);

/// The arguments of `queens devices`.
#[derive(Debug, clap::Args)]
pub struct Arguments {
    /// List only this port, which need not be on USB; may be repeated
    #[arg(long, value_name = "PATH")]
    port: Vec<String>,
    /// The rate to listen at [default: each usual one]
    #[arg(long, value_name = "B")]
    baud: Option<u32>,
    /// Open no port; some other gadgets restart when theirs is opened
    #[arg(long)]
    no_listen: bool,
}

struct SurveyedPort<'a> {
    path: &'a str,
    usb: Option<&'a UsbPort>,
    heard: Option<Result<Identity, Fault>>,
}

/// Lists the ports. It only ever listens.
pub fn run(arguments: Arguments, json: bool) -> anyhow::Result<()> {
    let listing = SystemUsb.list();
    let surveyed = survey(&listing, &arguments);
    let mut out = std::io::stdout().lock();
    if json {
        let values: Value = surveyed.iter().map(|entry| entry.json(&listing)).collect();
        writeln!(out, "{values:#}")?;
        return Ok(());
    }
    if surveyed.is_empty() {
        let advice = "`--device cpu` and `--device sim` need none, and `queens doctor` may say why";
        writeln!(out, "No USB serial port is attached; {advice}.")?;
    }
    for entry in &surveyed {
        let place = entry
            .usb
            .map(|port| format!("  USB {} ({})", port.location(), port.id));
        writeln!(
            out,
            "{}{}  {}",
            on_one_line(entry.path),
            place.unwrap_or_default(),
            printable(entry.state().1)
        )?;
    }
    Ok(())
}

fn survey<'a>(listing: &'a Listing, arguments: &'a Arguments) -> Vec<SurveyedPort<'a>> {
    let on_usb = listing
        .ports
        .iter()
        .map(|port| (port.path.as_str(), Some(port)));
    let named = arguments
        .port
        .iter()
        .map(|path| (path.as_str(), listing.port_at(path.as_ref())));
    let ports = on_usb.filter(|_| arguments.port.is_empty()).chain(named);
    let examine = |path, usb: Option<&'a UsbPort>| {
        let may_open = !arguments.no_listen && !usb.is_some_and(UsbPort::is_jtag);
        let heard = may_open.then(|| listen(path, arguments.baud, LISTENING));
        SurveyedPort { path, usb, heard }
    };
    std::thread::scope(|scope| {
        let listeners: Vec<_> = ports
            .map(|(path, usb)| scope.spawn(move || examine(path, usb)))
            .collect();
        listeners
            .into_iter()
            .filter_map(|listener| listener.join().ok())
            .collect()
    })
}

impl SurveyedPort<'_> {
    /// A word for scripts, and a sentence for people.
    fn state(&self) -> (&'static str, String) {
        let fault = match &self.heard {
            Some(Ok(identity)) => return ("ready", describe(identity)),
            Some(Err(fault)) => fault,
            None if self.usb.is_some_and(UsbPort::is_jtag) => {
                return ("jtag", "a JTAG interface, left alone".to_owned());
            }
            None => return ("unopened", "not opened".to_owned()),
        };
        let word = match fault {
            Fault::Silent { .. } => "silent",
            Fault::Garbage { .. } => "garbage",
            Fault::Busy(_) => "busy",
            Fault::Forbidden(_) => "forbidden",
            Fault::Missing(_) => "missing",
            _ => "unusable",
        };
        (word, fault.to_string())
    }

    fn json(&self, listing: &Listing) -> Value {
        let (state, message) = self.state();
        let usb = self.usb.map(|port| {
            let device = listing.device_of(port);
            json!({
                "location": port.location(),
                "port_path": port.port_path,
                "bus": device.map(|device| device.bus),
                "address": device.map(|device| device.address),
                "id": port.id.to_string(),
                "product": port.product,
                "serial_number": port.serial_number,
            })
        });
        let identity = self.heard.as_ref().and_then(|heard| heard.as_ref().ok());
        let design = identity.map(identity_json);
        json!({ "path": self.path, "state": state, "message": message, "usb": usb, "design": design })
    }
}

/// A greeting in words.
pub(super) fn describe(identity: &Identity) -> String {
    let model =
        Board::with_number(identity.board).map_or("gateware".to_owned(), |board| board.name);
    let clock = match is_simulated(identity) {
        true => "simulated".to_owned(),
        false => format!("{} MHz", f64::from(identity.clock_khz) / 1000.0),
    };
    let plural = if identity.engines == 1 { "" } else { "s" };
    let method = MethodName::of_greeting(identity).map_or("unknown", MethodName::as_str);
    format!(
        "{model}, {} {method} engine{plural}, {clock}, N up to {}, design {:08x}",
        identity.engines,
        identity.max_n(),
        identity.design_hash
    )
}

/// A greeting for scripts.
pub(super) fn identity_json(identity: &Identity) -> Value {
    json!({
        "board": Board::with_number(identity.board).map(|board| board.name),
        "engines": identity.engines,
        "clock_mhz": f64::from(identity.clock_khz) / 1000.0,
        "simulated": is_simulated(identity),
        "max_n": identity.max_n(),
        "design_hash": format!("{:08x}", identity.design_hash),
        "protocol": identity.version,
        "method": MethodName::of_greeting(identity),
    })
}
