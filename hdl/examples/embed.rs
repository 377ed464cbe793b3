//! Puts the coronal engine into another design, which counts one position after power-up.
//!
//! `cargo run -p queens-hdl --example embed` simulates it. With `-- verilog` it prints its Verilog.

use queens_hdl::{Engine, LoadStep};
use queens_protocol::Masks;
use rust_hdl::prelude::*;

/// Plays a position into an engine from a ROM, and counts the solutions that come out.
#[derive(LogicBlock, Default)]
struct Solver {
    clock: Signal<In, Clock>,
    count: Signal<Out, Bits<16>>,
    done: Signal<Out, bool>,
    engine: Engine<8, 15>,
    steps: Steps,
    cycle: DFF<Bits<8>>,
    solutions: DFF<Bits<16>>,
    /// Cycles since the engine last worked. It is done after 13.
    quiet: DFF<Bits<5>>,
}

#[derive(LogicBlock)]
struct Steps {
    cycle: Signal<In, Bits<8>>,
    load: Signal<Out, bool>,
    step: Signal<Out, LoadStep>,
    length: Constant<Bits<8>>,
    rom: ROM<LoadStep, 8>,
}

impl Default for Steps {
    /// The 8 x 8 board with a queen in its corner, which takes the first row and column, the
    /// diagonal of sum 0, and the long one.
    fn default() -> Self {
        let position = Masks {
            rows: 0xFE,
            columns: 0xFE,
            sums: 0x7FFE,
            differences: 0x7F7F,
        };
        let steps: Vec<_> = Engine::<8, 15>::loading(position).collect();
        Self {
            cycle: Signal::default(),
            load: Signal::default(),
            step: Signal::default(),
            length: Constant::new((steps.len() as u64).into()),
            rom: steps.into_iter().into(),
        }
    }
}

impl Logic for Steps {
    #[hdl_gen]
    fn update(&mut self) {
        self.rom.address.next = self.cycle.val();
        self.step.next = self.rom.data.val();
        self.load.next = self.cycle.val() < self.length.val();
    }
}

impl Logic for Solver {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, cycle, solutions, quiet);
        clock!(self, clock, engine);
        self.steps.cycle.next = self.cycle.q.val();
        self.cycle.d.next = self.cycle.q.val() + self.steps.load.val();
        self.engine.reset.next = false;
        self.engine.load.next = self.steps.load.val();
        self.engine.step.next = self.steps.step.val();

        self.solutions.d.next = self.solutions.q.val() + self.engine.solution.val();
        self.count.next = self.solutions.q.val();
        self.done.next = self.quiet.q.val().get_bit(4);
        if self.steps.load.val() || self.engine.working.val() {
            self.quiet.d.next = 0.into();
        } else if !self.done.val() {
            self.quiet.d.next = self.quiet.q.val() + 1;
        }
    }
}

fn count() -> u64 {
    let mut solver = Solver::default();
    while !solver.done.val() {
        for level in [false, true] {
            solver.clock.next = level.into();
            assert!(simulate(&mut solver, 100));
        }
    }
    solver.count.val().to_u64()
}

fn main() {
    if std::env::args()
        .nth(1)
        .is_some_and(|word| word == "verilog")
    {
        let mut solver = Solver::default();
        solver.connect_all();
        print!("{}", generate_verilog(&solver));
    } else {
        println!("{} solutions have a queen in the corner", count());
    }
}

#[test]
fn four_of_the_92_solutions_have_a_queen_in_a_given_corner() {
    assert_eq!(count(), 4);
}
