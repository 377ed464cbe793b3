//! The command line: one module for each subcommand.

mod audits;
mod backup;
mod bench;
mod boards;
mod build;
mod check;
mod compare;
mod complete;
mod completions;
mod count;
mod destination;
mod devices;
mod doctor;
mod estimate;
mod export;
mod find;
mod flash;
mod import;
mod list;
mod merge;
mod release;
mod repair;
mod report;
mod solve;
mod status;
mod units;
mod verify;
mod verilog;
#[cfg(unix)]
mod virtual_board;

use clap::{Parser, Subcommand};

/// Counts the solutions of the N-Queens puzzle on FPGAs, simulated gateware and CPUs.
#[derive(Debug, Parser)]
#[command(name = "queens", version)]
pub struct CommandLine {
    /// Print one JSON value
    #[arg(long, global = true)]
    json: bool,
    /// Show no progress, advice or ordinary events; warnings and errors stay
    #[arg(long, short, global = true)]
    quiet: bool,
    #[command(subcommand)]
    command: Command,
}

#[derive(Debug, Subcommand)]
enum Command {
    // Counting
    /// Count the solutions for a board of side N
    Count(count::Arguments),
    /// Stream the canonical units as CSV, or count them
    Units(units::Arguments),
    /// Count the completions of each unit in a CSV file
    Solve(solve::Arguments),
    /// Estimate the total and the run time from a sample
    Estimate(estimate::Arguments),

    // Ledgers
    /// Show how far a run is, even while it goes on
    Status(status::Arguments),
    /// Join the ledgers of shards, naming gaps and conflicts
    Merge(merge::Arguments),
    /// Write a ledger's results for other programs
    Export(export::Arguments),
    /// Add the results of a Q27 database or a certificate to a ledger
    Import(import::Arguments),
    /// Write a run's progress, throughput, audits and heat map as one HTML page
    Report(report::Arguments),
    /// Copy a ledger, even while a run is using it
    Backup(backup::Arguments),
    /// Requeue the damaged ranges of a ledger
    Repair(repair::Arguments),
    /// Recount the results of a ledger, a certificate or a CSV file
    Verify(verify::Arguments),
    /// Let a quarantined device work again, or use all its engines
    Release(release::Arguments),

    // Hardware
    /// Compare the supported boards with each other and with Q27's
    Boards(boards::Arguments),
    /// Write a board's gateware as Verilog
    Verilog(verilog::Arguments),
    /// Turn the gateware into a bitstream
    Build(build::Arguments),
    /// Load a bitstream onto a board or a farm, and confirm that it runs
    Flash(flash::Arguments),
    /// List the attached serial ports, and what greets on them
    Devices(devices::Arguments),
    /// Diagnose permissions, busy ports and missing tools
    Doctor(doctor::Arguments),
    /// Measure devices, and compare them with the FPGA models
    Bench(bench::Arguments),
    /// Serve the simulated gateware on a pseudo-terminal
    #[cfg(unix)]
    VirtualBoard(virtual_board::Arguments),

    // Single boards
    /// Stream every solution, in lexicographic order
    List(list::Arguments),
    /// Print one solution
    Find(find::Arguments),
    /// Complete a partial board, or count its completions
    Complete(complete::Arguments),
    /// Tell whether a placement is a solution
    Check(check::Arguments),
    /// Count with each classic algorithm, and show nodes and time
    Compare(compare::Arguments),
    /// Print a completion script for a shell
    Completions(completions::Arguments),
}

impl CommandLine {
    /// Runs the chosen subcommand.
    pub fn run(self) -> anyhow::Result<()> {
        let json = self.json;
        if self.quiet {
            crate::output::be_quiet();
        }
        match self.command {
            // Counting
            Command::Count(arguments) => count::run(arguments, json),
            Command::Units(arguments) => units::run(arguments, json),
            Command::Estimate(arguments) => estimate::run(arguments, json),
            Command::Solve(arguments) => solve::run(arguments, json),

            // Ledgers
            Command::Status(arguments) => status::run(arguments, json),
            Command::Merge(arguments) => merge::run(arguments, json),
            Command::Export(arguments) => export::run(arguments, json),
            Command::Import(arguments) => import::run(arguments, json),
            Command::Report(arguments) => report::run(arguments, json),
            Command::Backup(arguments) => backup::run(arguments, json),
            Command::Repair(arguments) => repair::run(arguments, json),
            Command::Verify(arguments) => verify::run(arguments, json),
            Command::Release(arguments) => release::run(arguments, json),

            // Hardware
            Command::Boards(arguments) => boards::run(arguments, json),
            Command::Verilog(arguments) => verilog::run(arguments, json),
            Command::Build(arguments) => build::run(arguments, json),
            Command::Flash(arguments) => flash::run(arguments, json),
            Command::Devices(arguments) => devices::run(arguments, json),
            Command::Doctor(arguments) => doctor::run(arguments, json),
            Command::Bench(arguments) => bench::run(arguments, json),
            #[cfg(unix)]
            Command::VirtualBoard(arguments) => virtual_board::run(arguments, json),

            // Single boards
            Command::List(arguments) => list::run(arguments, json),
            Command::Find(arguments) => find::run(arguments, json),
            Command::Complete(arguments) => complete::run(arguments, json),
            Command::Check(arguments) => check::run(arguments, json),
            Command::Compare(arguments) => compare::run(arguments, json),
            Command::Completions(arguments) => completions::run(arguments, json),
        }
    }
}
