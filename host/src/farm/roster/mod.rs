//! The devices that the user asked for, by flags or in a farm file.

mod arguments;
mod demand;
mod file;

pub use arguments::{DeviceArguments, parse_share};
pub use demand::{Demand, parse_size};
pub use file::read_farm_file;

use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use queens_hdl::Design;

use crate::board::Board;
use crate::device::{Address, Fault, SerialConnector, SimulatedConnector, SimulatorChoice};
use crate::failure::bad_input;
use crate::method::MethodName;
use crate::toolchain;
use crate::usb::Usb;

/// One device, or for `auto` a kind of them.
#[derive(Clone, Debug)]
pub enum Entry {
    /// This machine's cores.
    Cpu {
        /// How many, if the farm file says.
        threads: Option<usize>,
    },
    /// Simulated gateware.
    Simulated {
        /// The board whose engine it has; otherwise the smallest that fits.
        board: Option<Board>,
        /// The number of engines, 1 unless given.
        engines: Option<u8>,
        /// The simulator; otherwise the quicker for the job.
        simulator: Option<SimulatorChoice>,
    },
    /// A board on a serial port.
    Port(Address, Port),
    /// Every USB serial port on which the gateware greets.
    Auto(Port),
}

/// How to use a serial port.
#[derive(Clone, Debug, Default)]
pub struct Port {
    /// The rate; otherwise each usual one is tried.
    pub baud: Option<u32>,
    /// A cap on the engines in use.
    pub active_engines: Option<u8>,
    /// The board's model, where the farm file states it.
    pub board: Option<Board>,
    /// Whether to load that model's bitstream when the board has lost its design.
    pub reload: bool,
}

/// The devices of a farm, not yet opened.
#[derive(Clone, Debug)]
pub struct Roster {
    /// The devices that count.
    pub entries: Vec<Entry>,
    /// The CPU's threads, whether it counts or only audits.
    pub threads: usize,
    /// How long to listen for a port's greeting.
    pub port_timeout: Duration,
    /// How long to go on without a working device, if the user said.
    pub wait: Option<Duration>,
}

impl Port {
    /// A connector that follows the board's USB socket, and reloads the board if it may.
    pub fn connector(&self, address: &Address, usb: &Arc<dyn Usb>) -> SerialConnector {
        let connector = SerialConnector::new(address.clone(), self.baud, Arc::clone(usb));
        let Some(board) = self.board.clone().filter(|_| self.reload) else {
            return connector;
        };
        let (usb, mut last_complaint) = (Arc::clone(usb), None);
        connector.reloading(move |path| {
            let outcome = toolchain::reload(&board, MethodName::Coronal, path, usb.as_ref());
            let complaint = outcome.err().map(|error| format!("{error:#}"));
            // A dead board is tried every minute for months.
            if let Some(complaint) = complaint.as_ref().filter(|_| complaint != last_complaint) {
                tracing::warn!("cannot reload {}: {complaint}", path.display());
            }
            last_complaint = complaint;
            last_complaint.is_none()
        })
    }
}

impl Roster {
    /// Whether the CPU counts, rather than only audits.
    pub fn has_cpu(&self) -> bool {
        self.entries.iter().any(Entry::is_cpu)
    }

    /// Whether nothing but the CPU counts.
    pub fn is_cpu_only(&self) -> bool {
        self.entries.iter().all(Entry::is_cpu)
    }

    /// Whether every device is behind a serial port, so that only a greeting tells its size.
    pub fn is_ports_only(&self) -> bool {
        let is_port = |entry| matches!(entry, &Entry::Port(..) | &Entry::Auto(_));
        self.entries.iter().all(is_port)
    }

    /// The largest side among simulated boards, unless some device takes any side.
    pub fn side_limit(&self) -> Option<u8> {
        let limits = self.entries.iter().filter_map(|entry| match entry {
            Entry::Simulated {
                board: Some(board), ..
            } => Some(simulated_side(Some(board), 0).ok()),
            Entry::Port(..) | Entry::Auto(_) => None,
            _ => Some(None),
        });
        limits.collect::<Option<Vec<_>>>()?.into_iter().max()
    }

    /// A roster for each entry alone, to measure them apart.
    pub fn each(&self) -> impl Iterator<Item = Self> {
        self.entries.iter().map(|entry| Self {
            entries: vec![entry.clone()],
            ..self.clone()
        })
    }

    /// The serial ports that are named.
    pub fn ports(&self) -> impl Iterator<Item = (&Address, &Port)> {
        self.entries.iter().filter_map(|entry| match entry {
            Entry::Port(address, port) => Some((address, port)),
            _ => None,
        })
    }

    pub(super) fn simulators(&self, demand: &Demand) -> Result<Vec<SimulatedConnector>> {
        let mut connectors: Vec<SimulatedConnector> = Vec::new();
        for entry in &self.entries {
            let Entry::Simulated {
                board,
                engines,
                simulator,
            } = entry
            else {
                continue;
            };
            let mut name = simulated_name(board.as_ref());
            let side = simulated_side(board.as_ref(), demand.side)?;
            let design = Design::for_simulation(side, engines.unwrap_or(1));
            design.validate().map_err(bad_input)?;
            let waveform = demand.waveform.clone().filter(|_| connectors.is_empty());
            let simulator = match (simulator, &waveform) {
                (Some(SimulatorChoice::Verilator), Some(_)) => {
                    return Err(bad_input("only the builtin simulator writes a waveform"));
                }
                (Some(choice), _) => *choice,
                (None, Some(_)) => SimulatorChoice::Builtin,
                (None, None) => SimulatorChoice::best(&design, demand.cycles),
            };
            if !connectors.is_empty() {
                name = format!("{name}-{}", connectors.len() + 1);
            }
            connectors.push(SimulatedConnector {
                name,
                design,
                simulator,
                waveform,
            });
        }
        if demand.waveform.is_some() && connectors.is_empty() {
            return Err(bad_input("a waveform needs --device sim"));
        }
        Ok(connectors)
    }
}

impl Entry {
    /// Whether this is the CPU.
    pub fn is_cpu(&self) -> bool {
        matches!(self, Self::Cpu { .. })
    }
}

fn simulated_name(board: Option<&Board>) -> String {
    board.map_or("sim".to_owned(), |board| format!("sim:{}", board.name))
}

fn simulated_side(board: Option<&Board>, needed: u8) -> Result<u8> {
    let wanted = match board {
        Some(board) => board.design(MethodName::Coronal)?.max_n.saturating_sub(4),
        None => needed,
    };
    // Past the largest engine, that one is named in the error.
    let side = (0..=wanted).rev().find_map(Design::smallest_side);
    let side = side.unwrap_or(0);
    let (name, too_small) = (simulated_name(board), Fault::TooSmall { side, needed });
    match side < needed {
        true => Err(bad_input(format!("{name}: {too_small}"))),
        false => Ok(side),
    }
}
