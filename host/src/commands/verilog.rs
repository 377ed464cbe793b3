//! `queens verilog`: the generated Verilog.

use std::io::Write;
use std::path::PathBuf;

use serde_json::json;

use super::build::Overrides;
use crate::board::Board;
use crate::output::{advise, remark, write_to};
use crate::toolchain::sources::Sources;

/// The arguments of `queens verilog`.
#[derive(Debug, clap::Args)]
pub struct Arguments {
    /// A board's name, or the path of a board file
    #[arg(long)]
    board: String,
    #[command(flatten)]
    overrides: Overrides,
    /// Add the module `board`, which puts the pins and the vendor's PLL around the portable `top`
    #[arg(long)]
    wrapper: bool,
    /// Write one engine alone, as the module `queens_engine`
    #[arg(long, conflicts_with_all = ["wrapper", "engines"])]
    engine: bool,
    /// The file to write
    #[arg(long, value_name = "FILE", default_value = "-")]
    out: PathBuf,
}

/// Writes the Verilog.
pub fn run(arguments: Arguments, json: bool) -> anyhow::Result<()> {
    let board = Board::find(&arguments.board)?;
    let mut choice = arguments.overrides.apply(&board)?;
    if arguments.engine {
        choice.engines = 1;
    }
    let sources = Sources::new(&board, &choice)?;
    let built = sources.stamp.max_n;
    match arguments.overrides.max_n {
        Some(asked) if asked != built => remark(format_args!(
            "This design serves N up to {built}: it is the smallest that covers --max-n {asked}"
        )),
        Some(_) => advise(format_args!("This design serves N up to {built}")),
        None => {}
    }
    let mut verilog = match arguments.engine {
        true => board.gateware(&choice)?.engine_verilog()?,
        false => sources.gateware,
    };
    if arguments.wrapper {
        verilog = format!("{verilog}\n{}", sources.wrapper);
    }
    let mut description = serde_json::to_value(&sources.stamp)?;
    if json && arguments.out.as_os_str() == "-" {
        description["verilog"] = json!(verilog);
    } else {
        write_to(&arguments.out, |out| Ok(out.write_all(verilog.as_bytes())?))?;
        description["path"] = json!(arguments.out.display().to_string());
    }
    if json {
        writeln!(std::io::stdout(), "{description:#}")?;
    }
    Ok(())
}
