//! `queens find`: one solution, for boards of any size.

use clap::{Args, ValueEnum};
use queens_puzzle::single;

use crate::failure::bad_input;
use crate::output::remark;
use crate::single::{Format, print_found};

#[derive(Debug, Args)]
pub struct Arguments {
    /// The board's side
    n: u32,
    /// How to find it [default: construct, or repair when a seed is given]
    #[arg(long)]
    method: Option<Method>,
    /// Picks the solution that repair or search finds [default: 0]
    #[arg(long, value_name = "S")]
    seed: Option<u64>,
    /// How to print it [default: columns]
    #[arg(long)]
    format: Option<Format>,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
enum Method {
    /// An explicit formula, for N up to 1,000,000,000
    Construct,
    /// Min-conflicts local search, for N up to 100,000,000
    Repair,
    /// Backtracking with forward checking, fewest options first, for N up to 20,000
    Search,
}

pub fn run(arguments: Arguments, json: bool) -> anyhow::Result<()> {
    let side = arguments.n;
    let format = Format::choose(arguments.format, json, side)?;
    let seed = arguments.seed.unwrap_or(0);
    match (arguments.method, arguments.seed) {
        (Some(Method::Construct), _) | (None, None) => show(single::construct(side), side, format),
        (Some(Method::Repair) | None, _) => show(single::repair(side, seed), side, format),
        (Some(Method::Search), _) => show(single::search(side, seed), side, format),
    }
}

fn show(
    found: Result<Option<impl IntoIterator<Item = u32>>, single::Error>,
    side: u32,
    format: Format,
) -> anyhow::Result<()> {
    let found = found.map_err(bad_input)?;
    if found.is_none() {
        remark(format_args!("there is no solution for N = {side}"));
    }
    Ok(print_found(found, side, format)?)
}
