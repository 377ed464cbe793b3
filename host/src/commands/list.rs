//! `queens list`: every solution, in order.

use std::io::{self, BufWriter, Write};

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, ValueEnum};
use queens_puzzle::single;

use crate::failure::bad_input;
use crate::output::remark;
use crate::single::{Format, write_placement};

/// From this side on, solutions come slowly enough that each is worth showing at once.
const SLOW_SIDE: u32 = 20;

#[derive(Debug, Args)]
pub struct Arguments {
    /// The board's side, from 1 to 32
    n: u32,
    /// Only the smallest of each solution's rotations and reflections
    #[arg(long)]
    unique: bool,
    /// Stop after K solutions
    #[arg(long, value_name = "K")]
    limit: Option<usize>,
    /// How to print them [default: columns]
    #[arg(long, value_parser = text_formats())]
    format: Option<Format>,
}

fn text_formats() -> impl TypedValueParser<Value = Format> {
    let formats = [Format::Columns, Format::Board, Format::Json];
    PossibleValuesParser::new(formats.iter().filter_map(Format::to_possible_value))
        .try_map(|name| Format::from_str(&name, false))
}

pub fn run(arguments: Arguments, json: bool) -> anyhow::Result<()> {
    let side = arguments.n;
    let solutions: Box<dyn Iterator<Item = Vec<u32>>> = if arguments.unique {
        Box::new(single::list_unique(side).map_err(bad_input)?)
    } else {
        Box::new(single::list(side).map_err(bad_input)?)
    };
    let format = Format::choose(arguments.format, json, side)?;
    let (opening, first, later, after, closing) = match format {
        Format::Json => ("[", "\n", ",\n", "", "\n]\n"),
        Format::Board => ("", "", "\n", "\n", ""),
        _ => ("", "", "", "\n", ""),
    };

    let mut out = BufWriter::new(io::stdout().lock());
    let mut any = false;
    out.write_all(opening.as_bytes())?;
    for placement in solutions.take(arguments.limit.unwrap_or(usize::MAX)) {
        out.write_all(if any { later } else { first }.as_bytes())?;
        write_placement(&mut out, placement, side, format)?;
        out.write_all(after.as_bytes())?;
        if side >= SLOW_SIDE {
            out.flush()?;
        }
        any = true;
    }
    out.write_all(if any { closing } else { closing.trim_start() }.as_bytes())?;
    if !any && arguments.limit != Some(0) {
        remark(format_args!("there is no solution for N = {side}"));
    }
    Ok(out.flush()?)
}
