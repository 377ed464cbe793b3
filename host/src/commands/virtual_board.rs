//! `queens virtual-board`: the simulated gateware on a pseudo-terminal.

use std::io::Write;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use queens_hdl::Design;
use serde_json::json;

use super::devices::{describe, identity_json};
use crate::board::{Board, side_for};
use crate::device::terminal::Terminal;
use crate::device::{SimulatedConnector, SimulatorChoice};
use crate::failure::bad_input;
use crate::farm::start_logging;

/// The arguments of `queens virtual-board`.
#[derive(Debug, clap::Args)]
pub struct Arguments {
    /// Where to put a symbolic link to the terminal, once the board is ready
    #[arg(long, value_name = "PATH")]
    link: PathBuf,
    /// Run this board's engine, and greet as that board
    #[arg(long)]
    board: Option<String>,
    /// The largest N to serve; smaller engines simulate faster [default: 27, or the board's]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u8).range(1..))]
    max_n: Option<u8>,
    /// The number of engines
    #[arg(long, value_name = "K", default_value_t = 1, alias = "engines")]
    sim_engines: u8,
    /// What runs the gateware [default: Verilator where it is installed]
    #[arg(long)]
    simulator: Option<SimulatorChoice>,
}

/// Prints one line when the board is ready, and serves until it is stopped.
pub fn run(arguments: Arguments, json: bool) -> anyhow::Result<()> {
    let model = arguments.board.as_deref().map(Board::find).transpose()?;
    let coronal = |model: &Board| model.design(crate::method::MethodName::Coronal);
    let usual_max_n = model
        .as_ref()
        .map(coronal)
        .transpose()?
        .map_or(27, |design| design.max_n);
    let side = side_for(arguments.max_n.unwrap_or(usual_max_n))?;
    let design = Design {
        board: model.map_or(0, |model| model.number),
        ..Design::for_simulation(side, arguments.sim_engines)
    };
    design.validate().map_err(bad_input)?;
    Terminal::check_link(&arguments.link)?;
    let identity = design.identity()?;
    let best = || SimulatorChoice::best(&design, f64::INFINITY);
    let simulator = arguments.simulator.unwrap_or_else(best);
    start_logging();
    let connector = SimulatedConnector {
        name: "virtual board".to_owned(),
        design,
        simulator,
        waveform: None,
    };
    let mut board = connector.power_up()?;

    let stop = Arc::new(AtomicBool::new(false));
    let stopper = stop.clone();
    ctrlc::set_handler(move || stopper.store(true, Ordering::Relaxed))?;
    let terminal = Terminal::open(&arguments.link)?;
    let link = arguments.link.display().to_string();
    let ready = match json {
        true => json!({ "link": link, "design": identity_json(&identity) }).to_string(),
        false => format!("{link}: {}", describe(&identity)),
    };
    // The board is of use whether or not anyone reads this.
    let _ = writeln!(std::io::stdout(), "{ready}");
    terminal.serve(&mut board, &stop)
}
