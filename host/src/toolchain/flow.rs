//! One build: Yosys, nextpnr and the packer, in one directory that keeps every file and log.

use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::{Context, bail};
use queens_placer::{PlaceError, Router};

use super::limits::{self, Limit};
use super::manifest::Record;
use super::process::{Step, TimedOut, note};
use super::report::{self, FarTooSlow, Report};
use super::sources::{
    PACKED_FILE, PLACED_FILE, Run, Sources, WIRED_FILE, checksum, read, routed_file_name, write,
};
use super::{bitstream, recipe, tools};
use crate::board::{Board, Family};

/// Describes the bitstream that lies beside it.
pub const RECORD_FILE: &str = "build.toml";
pub(super) const SUMMARY_FILE: &str = "summary.txt";

/// How a build ended, when the tools themselves worked.
#[derive(Clone, Debug)]
pub enum Outcome {
    /// Timing is met, and the bitstream is written.
    Met(Box<Record>),
    /// The design was routed, but is only good for this many megahertz.
    Missed(f64),
    /// A part of the chip cannot take the clock, however it is wired.
    PastLimit(Limit),
    /// The clock is met, but a hold time is not. Another seed may cure that.
    HoldViolated,
    /// It could not be placed or routed, for this reason.
    NoRoom(String),
}

/// A build directory, held against other builds.
#[derive(Debug)]
pub struct Flow {
    directory: PathBuf,
    routing_limit: Option<Duration>,
    _lock: File,
}

impl Flow {
    /// Takes the directory, creating it if need be.
    pub fn new(directory: &Path, routing_limit: Option<Duration>) -> anyhow::Result<Self> {
        let lock = fs::create_dir_all(directory)
            .and_then(|()| File::create(directory.join("build.lock")))
            .with_context(|| format!("cannot build in {}", directory.display()))?;
        if matches!(lock.try_lock(), Err(TryLockError::WouldBlock)) {
            bail!(
                "another build is using {}; choose another with --out",
                directory.display()
            );
        }
        Ok(Self {
            directory: directory.to_owned(),
            routing_limit,
            _lock: lock,
        })
    }

    /// The path of a file in the directory.
    pub fn path(&self, name: &str) -> PathBuf {
        self.directory.join(name)
    }

    /// Writes the sources, and removes what could be mistaken for their result.
    pub(super) fn prepare(&self, sources: &Sources) -> anyhow::Result<()> {
        let bitstream = bitstream::file_name(&sources.board);
        for stale in [&bitstream, RECORD_FILE, SUMMARY_FILE, "report.json"] {
            self.remove(stale)?;
        }
        sources.write(&self.directory)
    }

    fn remove(&self, name: &str) -> anyhow::Result<()> {
        let path = self.path(name);
        if path.exists() {
            fs::remove_file(&path).with_context(|| format!("cannot remove {}", path.display()))?;
        }
        Ok(())
    }

    /// Makes `netlist.json`, unless it is there from the same sources and the same Yosys.
    pub fn synthesise(&self, sources: &Sources) -> anyhow::Result<PathBuf> {
        let yosys = tools::require("yosys")?;
        self.prepare(sources)?;
        let netlist = self.path("netlist.json");
        let origin = format!(
            "{} {}\n",
            sources.netlist_fingerprint(),
            tools::release("yosys")?
        );
        if netlist.exists() && read(&self.path("netlist.origin")).is_ok_and(|old| old == origin) {
            return Ok(netlist);
        }
        self.remove("netlist.origin")?;
        let title = format!("Synthesising {}", sources.stamp);
        // YoWASP's Yosys prints nothing once ABC has run, so only a log of its own is whole.
        let arguments = ["-l", "yosys.log", "-s", "synthesis.ys"];
        Step::new(title, &self.directory, "yosys.out")
            .run(Command::new(yosys).args(arguments))
            .with_context(|| format!("see {}", self.path("yosys.log").display()))?;
        write(&self.path("netlist.origin"), origin)?;
        Ok(netlist)
    }

    /// Goes all the way. There is a bitstream afterwards only if timing is met.
    pub fn build(&self, sources: &Sources) -> anyhow::Result<Outcome> {
        let [router, packer] = programs(&sources.board)?;
        let (chip, clock_mhz) = (&sources.board.chip, sources.stamp.clock_mhz);
        if let Some(limit) = limits::passed(chip, "", clock_mhz) {
            self.prepare(sources)?;
            return Ok(Outcome::PastLimit(limit));
        }
        // Better to hear of a missing tool now than after an hour.
        let (router_path, _) = (tools::require(router)?, tools::require(packer)?);
        let mut releases = vec![tools::release("yosys")?, tools::release(router)?];
        // The other packers come with their nextpnr.
        if chip.family == Family::Gowin {
            releases.push(tools::release(packer)?);
        }
        if let Some(record) = self.finished(sources, &releases) {
            note(format!(
                "{} holds this build already",
                self.directory.display()
            ));
            return Ok(Outcome::Met(Box::new(record)));
        }
        self.synthesise(sources)?;
        let routed = self.place_and_route(sources, &router_path);
        let log = read(&self.path("nextpnr.log"))?;
        if let Err(error) = routed {
            if let Some(&FarTooSlow(mhz)) = error.downcast_ref() {
                return Ok(Outcome::Missed(mhz));
            }
            return match report::lack_of_room(&log) {
                Some(line) => Ok(Outcome::NoRoom(line.to_owned())),
                None if error.is::<TimedOut>()
                    || matches!(error.downcast_ref(), Some(PlaceError::NoRoom(_))) =>
                {
                    Ok(Outcome::NoRoom(error.to_string()))
                }
                None => Err(error),
            };
        }
        write(&self.path(SUMMARY_FILE), report::summary(&log))?;
        let report: Report = serde_json::from_str(&read(&self.path("report.json"))?)
            .context("nextpnr's report is not understood; try the pinned tools")?;
        let routed_mhz = report.routed_mhz()?;
        if routed_mhz < clock_mhz {
            return Ok(Outcome::Missed(routed_mhz));
        }
        if report::violates_hold_time(&log) {
            return Ok(Outcome::HoldViolated);
        }
        // Only now are the RAMs' modes certain.
        if chip.family == Family::Ecp5 {
            let configuration = read(&self.path(routed_file_name(chip.family)))?;
            if let Some(limit) = limits::passed(chip, &configuration, clock_mhz) {
                return Ok(Outcome::PastLimit(limit));
            }
        }
        let record = Record {
            part: sources.board.part.clone(),
            bitstream: bitstream::file_name(&sources.board),
            sha256: checksum(self.pack(&sources.board)?),
            stamp: sources.stamp.clone(),
            sources_sha256: sources.fingerprint(),
            routed_mhz,
            cells: report.cells()?,
            tools: releases,
            command: sources.stamp.command(&sources.board),
            utilisation: report.utilisation(),
        };
        write(&self.path(RECORD_FILE), toml::to_string(&record)?)?;
        Ok(Outcome::Met(Box::new(record)))
    }

    fn place_and_route(&self, sources: &Sources, nextpnr: &Path) -> anyhow::Result<()> {
        let run = |title: String, run| {
            Step::new(title, &self.directory, "nextpnr.log")
                .within(self.routing_limit)
                .run_watching(
                    Command::new(nextpnr).args(sources.nextpnr_arguments(run)),
                    |line| Ok(report::check_slack(line, sources.stamp.clock_mhz)?),
                )
        };
        let (chip, seed) = (&sources.board.chip, sources.stamp.seed);
        if !recipe::uses_own_placer(chip) {
            return run(format!("Placing and routing with seed {seed}"), Run::Whole);
        }
        run("Packing cells".into(), Run::Pack)?;
        let placed = self.place(&chip.device, seed)?;
        let Some(router) = tools::chip_database(nextpnr, &chip.device).and_then(Router::new) else {
            let title = "Routing with nextpnr, which is slow; the pinned tools allow a quicker way";
            return run(title.into(), Run::Route);
        };
        note("Routing");
        let deadline = self
            .routing_limit
            .and_then(|limit| Instant::now().checked_add(limit));
        let (wired, mhz) = router.route(&placed, deadline)?;
        write(&self.path(WIRED_FILE), wired)?;
        run(
            format!("Checking the routes, which promise {mhz:.0} MHz at grade 6"),
            Run::Finish,
        )
    }

    /// Makes `placed.json`, unless it is there from the same cells and the same seed.
    fn place(&self, device: &str, seed: u32) -> anyhow::Result<String> {
        let packed = read(&self.path(PACKED_FILE))?;
        let revision = queens_placer::REVISION;
        let origin = format!("{} {device} {seed} {revision}\n", checksum(&packed));
        if read(&self.path("placed.origin")).is_ok_and(|old| old == origin)
            && let Ok(placed) = read(&self.path(PLACED_FILE))
        {
            return Ok(placed);
        }
        self.remove("placed.origin")?;
        note(format!(
            "Placing with seed {seed}, which takes some ten seconds an engine"
        ));
        let placed = queens_placer::place(device, &packed, seed.into())?;
        write(&self.path(PLACED_FILE), &placed)?;
        write(&self.path("placed.origin"), origin)?;
        Ok(placed)
    }

    /// The record of an intact bitstream here from the same sources and tools. A large chip takes
    /// many minutes, which is too long to repeat only to ship the result.
    fn finished(&self, sources: &Sources, releases: &[String]) -> Option<Record> {
        let record: Record = toml::from_str(&read(&self.path(RECORD_FILE)).ok()?).ok()?;
        let bytes = fs::read(self.path(&bitstream::file_name(&sources.board))).ok()?;
        bitstream::check_part(&sources.board, &bytes).ok()?;
        let is_same = record.sources_sha256 == sources.fingerprint()
            && record.tools == releases
            && record.sha256 == checksum(bytes);
        is_same.then_some(record)
    }

    /// Packs the routed design for a board, and returns the bitstream.
    pub(super) fn pack(&self, board: &Board) -> anyhow::Result<Vec<u8>> {
        let [_, packer] = programs(board)?;
        let name = bitstream::file_name(board);
        let routed = routed_file_name(board.chip.family);
        let mut command = Command::new(tools::require(packer)?);
        match board.chip.family {
            Family::Gowin => command.args(["-d", &board.chip.device, "-o", &name, routed]),
            Family::Ecp5 => {
                let idcode = format!("{:#010x}", board.chip.idcode.unwrap_or_default());
                command.args(["--compress", "--idcode", &idcode, routed, &name])
            }
            Family::Ice40 | Family::Xilinx7 => command.args([routed, &name]),
        };
        Step::new(format!("Packing {name}"), &self.directory, "pack.log").run(&mut command)?;
        let bytes =
            fs::read(self.path(&name)).with_context(|| format!("{packer} wrote no {name}"))?;
        bitstream::check_part(board, &bytes).with_context(|| format!("{packer} wrote {name}"))?;
        Ok(bytes)
    }

    /// Copies in the files of a build made elsewhere.
    pub(super) fn adopt(&self, other: &Self) -> anyhow::Result<()> {
        let copy = || -> std::io::Result<()> {
            for entry in fs::read_dir(&other.directory)? {
                let entry = entry?;
                if entry.file_type()?.is_file() && entry.file_name() != "build.lock" {
                    fs::copy(entry.path(), self.directory.join(entry.file_name()))?;
                }
            }
            Ok(())
        };
        copy().with_context(|| format!("cannot copy the build into {}", self.directory.display()))
    }

    /// A flow in a subdirectory, for builds that may not be kept.
    pub(super) fn trial(&self) -> anyhow::Result<Self> {
        Self::new(&self.path("trial"), self.routing_limit)
    }
}

fn programs(board: &Board) -> anyhow::Result<[&'static str; 2]> {
    tools::router_and_packer(board.chip.family)
        .with_context(|| format!("only Vivado can route the {}", board.part))
}
