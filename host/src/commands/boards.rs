//! `queens boards`: the supported boards, beside Q27's.

use std::io::Write;

use serde_json::{Value, json};

use crate::board::{Board, catalogue};
use crate::performance::comparison::{self, Output, Row};
use crate::toolchain::manifest::Manifest;

/// The arguments of `queens boards`.
#[derive(Debug, clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    output: Output,
}

/// Writes the comparison. `--json` lists the supported boards alone.
pub fn run(arguments: Arguments, json: bool) -> anyhow::Result<()> {
    let manifest = Manifest::shipped()?;
    let (boards, rows) = (catalogue(), comparison::models(&manifest));
    let row_of = |board: &Board| {
        let is_its = |row: &&Row| row.design == "queens" && row.device == board.name;
        rows.iter().find(is_its)
    };
    let describe = |board: &Board| {
        let record = manifest.bitstreams.get(&board.name);
        let row = row_of(board);
        let coronal = board.design(crate::method::MethodName::Coronal).ok();
        json!({
            "name": board.name,
            "part": board.part,
            "max_n": coronal.map(|design| design.max_n),
            "engines": record.map(|record| record.stamp.engines),
            "clock_mhz": record.map(|record| record.stamp.clock_mhz),
            "solver_equivalents": record.and(row).and_then(|row| row.solver_equivalents),
            "bitstream": record.map(|record| &record.bitstream),
            "title": board.title,
            "baud": coronal.map(|design| design.baud),
            "design_hash": record.map(|record| &record.stamp.design_hash),
            "figures": row.map(|row| arguments.output.json(row)),
        })
    };
    let list = json.then(|| boards.iter().map(describe).collect::<Value>());
    arguments.output.write(&rows, list)?;
    let unbuilt = boards.iter().filter(|board| row_of(board).is_none());
    let names: Vec<_> = unbuilt.map(|board| board.name.as_str()).collect();
    if !json && !names.is_empty() {
        let names = names.join(", ");
        let _ = writeln!(
            std::io::stderr(),
            "Also supported by `queens build`: {names}"
        );
    }
    Ok(())
}
