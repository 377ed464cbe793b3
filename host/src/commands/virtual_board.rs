//! `queens virtual-board`: the simulated gateware on a pseudo-terminal.

use std::io::Write;
use std::path::PathBuf;

use queens_hdl::{Design, Gateware, colours};
use serde_json::json;

use super::devices::{describe, identity_json};
use crate::board::{Board, side_for};
use crate::device::terminal::Terminal;
use crate::device::{SimulatedConnector, SimulatorChoice};
use crate::ending::Interruption;
use crate::failure::bad_input;
use crate::farm::{USUAL_COLOURS_N, start_logging};
use crate::method::{MethodName, hint_at_colours};

/// The arguments of `queens virtual-board`.
#[derive(Debug, clap::Args)]
pub struct Arguments {
    /// Where to put a symbolic link to the terminal, once the board is ready
    #[arg(long, value_name = "PATH")]
    link: PathBuf,
    /// Run this board's engine, and greet as that board
    #[arg(long)]
    board: Option<String>,
    /// The design to run [default: coronal, unless the board has none]
    #[arg(long, value_parser = MethodName::gateware_parser())]
    method: Option<MethodName>,
    /// The largest N to serve; smaller engines simulate faster [default: the board's, or else 27, and 29 for colours]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u8).range(1..))]
    max_n: Option<u8>,
    /// The number of engines
    #[arg(long, value_name = "K", default_value_t = 1, alias = "engines")]
    sim_engines: u8,
    /// What runs the gateware [default: Verilator where it is installed]
    #[arg(long)]
    simulator: Option<SimulatorChoice>,
}

impl Arguments {
    fn design(&self, model: Option<&Board>) -> anyhow::Result<Gateware> {
        let usual = model.map_or(MethodName::Coronal, Board::default_method);
        let method = self.method.unwrap_or(usual);
        let own = model.map(|model| model.design(method)).transpose()?;
        let max_n = self.max_n.or(own.map(|design| design.max_n));
        let (board, engines) = (model.map_or(0, |model| model.number), self.sim_engines);
        if method == MethodName::Colours {
            let design = colours::Design::for_simulation(max_n.unwrap_or(USUAL_COLOURS_N), engines);
            return Ok(colours::Design { board, ..design }.into());
        }
        let max_n = max_n.unwrap_or(27);
        let design = Design::for_simulation(side_for(max_n)?, engines);
        if self.method.is_none() {
            hint_at_colours(max_n);
        }
        Ok(Design { board, ..design }.into())
    }
}

/// Prints one line when the board is ready, and serves until it is stopped.
pub fn run(arguments: Arguments, json: bool) -> anyhow::Result<()> {
    let model = arguments.board.as_deref().map(Board::find).transpose()?;
    let design = arguments.design(model.as_ref())?;
    Terminal::check_link(&arguments.link)?;
    let identity = design.identity().map_err(bad_input)?;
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

    let interruption = Interruption::expect();
    let terminal = Terminal::open(&arguments.link)?;
    let link = arguments.link.display().to_string();
    let ready = match json {
        true => json!({ "link": link, "design": identity_json(&identity) }).to_string(),
        false => format!("{link}: {}", describe(&identity)),
    };
    // The board is of use whether or not anyone reads this.
    let _ = writeln!(std::io::stdout(), "{ready}");
    terminal.serve(&mut board, interruption.flag())
}
