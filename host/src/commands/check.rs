//! `queens check`: whether a placement is a solution.

use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::bail;
use clap::Args;
use queens_puzzle::single::{Board, Flaw, Reader};
use serde_json::json;

use crate::single::Notation;

#[derive(Debug, Args)]
pub struct Arguments {
    /// Each row's column, a grid of . and Q, chess squares, FEN or a solver's list; - is standard input
    file: PathBuf,
    #[command(flatten)]
    notation: Notation,
}

pub fn run(arguments: Arguments, json: bool) -> anyhow::Result<()> {
    let board = arguments.notation.read(&arguments.file, Reader::full())?;
    let (side, flaw) = (board.side(), board.check().err());
    let problem = flaw.map(|flaw| describe(flaw, &board));
    let printed = if json {
        let queens = match flaw {
            Some(Flaw::Attack(first, second)) => vec![first, second],
            Some(Flaw::OffBoard(queen) | Flaw::Blocked(queen)) => vec![queen],
            _ => Vec::new(),
        };
        let queens = queens
            .iter()
            .map(|queen| json!({"row": queen.row, "column": queen.column}));
        let queens: Vec<_> = queens.collect();
        let verdict =
            json!({"n": side, "valid": flaw.is_none(), "problem": problem, "queens": queens});
        writeln!(io::stdout(), "{verdict}")
    } else if flaw.is_none() {
        writeln!(io::stdout(), "a solution for N = {side}")
    } else {
        Ok(())
    };
    // The verdict comes before a closed pipe, which would end with status 0.
    if let Some(problem) = problem {
        bail!("not a solution: {problem}");
    }
    Ok(printed?)
}

fn describe(flaw: Flaw, board: &Board) -> String {
    let side = board.side();
    match flaw {
        Flaw::OffBoard(queen) if queen.column == side => format!(
            "{flaw}, whose {side} columns count from 0 to {}; if yours count from 1, give --base 1",
            side - 1
        ),
        Flaw::OffBoard(_) => format!("{flaw}, whose {side} columns count from 0 to {}", side - 1),
        _ => flaw.to_string(),
    }
}
