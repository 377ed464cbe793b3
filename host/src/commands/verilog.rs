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
    /// The file to write
    #[arg(long, value_name = "FILE", default_value = "-")]
    out: PathBuf,
}

/// Writes the Verilog.
pub fn run(arguments: Arguments, json: bool) -> anyhow::Result<()> {
    let board = Board::find(&arguments.board)?;
    let sources = Sources::new(&board, &arguments.overrides.apply(&board)?)?;
    let built = sources.stamp.max_n;
    match arguments.overrides.max_n {
        Some(asked) if asked != built => remark(format_args!(
            "This design serves N up to {built}: it is the smallest that covers --max-n {asked}"
        )),
        Some(_) => advise(format_args!("This design serves N up to {built}")),
        None => {}
    }
    let mut verilog = sources.gateware;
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
