//! The vector counter beside tight plain backtracking, on the units of benchmark-27.csv.
//!
//! `cargo bench -p queens-puzzle --bench coronal -- [UNITS]` takes the first so many of the eight.

use std::time::Instant;

use queens_puzzle::{Position, Symmetry, count_completions};

#[expect(dead_code, reason = "the tests use the rest")]
#[path = "../tests/counting/vectors.rs"]
mod vectors;

/// A free row: the squares that are open at the start, and how far it is from the row before.
#[derive(Clone, Copy)]
struct Row {
    open: u32,
    gap: u32,
}

/// The classic three masks. It calls itself only where the next row has an option.
fn backtrack(rows: &[Row], mut options: u32, columns: u32, left: u32, right: u32) -> u64 {
    let Some((row, rest)) = rows.split_first() else {
        return 1;
    };
    let mut count = 0;
    while options != 0 {
        let queen = options & options.wrapping_neg();
        options ^= queen;
        let (columns, left, right) = (
            columns | queen,
            (left | queen) << row.gap,
            (right | queen) >> row.gap,
        );
        let next = row.open & !(columns | left | right);
        if next != 0 {
            count += backtrack(rest, next, columns, left, right);
        }
    }
    count
}

/// It goes from west to east, as Q27 does. From south to north these units take longer.
fn count_plainly(position: &Position) -> u64 {
    let position = position.image(Symmetry::Transpose);
    let free: Vec<u8> = (0..position.side())
        .filter(|row| position.rows() >> row & 1 == 1)
        .collect();
    let row = |pair: &[u8]| Row {
        open: position.options(pair[1]),
        gap: (pair[1] - pair[0]).into(),
    };
    let rows: Vec<Row> = free.windows(2).map(row).collect();
    backtrack(&rows, position.options(free[0]), 0, 0, 0)
}

fn main() {
    let most = std::env::args().find_map(|argument| argument.parse().ok());
    let (mut solutions, mut seconds) = (0, [0.0; 2]);
    for (unit, completions) in vectors::units("benchmark-27.csv")
        .into_iter()
        .take(most.unwrap_or(usize::MAX))
    {
        for (count, seconds) in [count_completions, count_plainly].iter().zip(&mut seconds) {
            let start = Instant::now();
            assert_eq!(count(&unit.position()), completions);
            *seconds += start.elapsed().as_secs_f64();
        }
        solutions += completions;
        let [vector, plain] = seconds;
        println!(
            "{solutions:>9} completions so far: vector {vector:.2} s, plain {plain:.2} s, {:.2} x",
            plain / vector
        );
    }
}
