//! The values that go into and come out of a ledger.

use std::fmt;
use std::sync::Arc;
use std::time::SystemTime;

use serde::{Deserialize, Serialize};

use super::{Audit, Audits, EVERY_HOST, Independence, Source};

/// Seconds since 1970 on this machine's clock.
pub fn unix_time() -> u64 {
    let elapsed = SystemTime::UNIX_EPOCH.elapsed();
    elapsed.map_or(0, |elapsed| elapsed.as_secs())
}

/// The result of one unit.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Record {
    /// The unit's index in the plan.
    pub unit: u64,
    /// Its count, not weighted.
    pub count: u64,
    /// What computed it.
    pub source: Arc<Source>,
    /// When, in seconds since 1970. Stored to the minute.
    pub time: u64,
    /// The strongest recount that gave the same count.
    pub audit: Option<Audit>,
}

impl Record {
    /// An unconfirmed result, computed just now.
    pub fn new(unit: u64, count: u64, source: &Arc<Source>) -> Self {
        Self {
            unit,
            count,
            source: Arc::clone(source),
            time: unix_time(),
            audit: None,
        }
    }

    /// Whether any recount agreed.
    pub fn is_confirmed(&self) -> bool {
        self.audit.is_some()
    }

    /// What its audit proves.
    pub fn independence(&self) -> Option<Independence> {
        self.audit.as_ref().map(|audit| audit.independence)
    }

    /// The same result after `recount` has agreed with it. A stronger audit stays.
    pub fn confirmed_by(mut self, recount: &Arc<Source>) -> Self {
        let gained = self.source.independence_of(recount);
        if let Some(independence) = gained.filter(|_| gained > self.independence()) {
            let by = Some(Arc::clone(recount));
            self.audit = Some(Audit { independence, by });
        }
        self
    }
}

/// What is left to do in one range.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Lease {
    /// The range's number; see `Plan::range`.
    pub range: u64,
    /// The units without a result, in order.
    pub missing: Vec<u64>,
    /// Units with two different results. Each needs a third run and `Ledger::replace`.
    pub disputed: Vec<Conflict>,
}

/// Two different results for one unit.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Conflict {
    /// The earlier one.
    pub stored: Record,
    /// The later one.
    pub offered: Record,
}

impl fmt::Display for Conflict {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let Self { stored, offered } = self;
        write!(
            formatter,
            "unit {} has {} from {} but {} from {}",
            stored.unit, stored.count, stored.source, offered.count, offered.source
        )
    }
}

/// What became of a batch of results.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Recorded {
    /// Results that were the first for their unit.
    pub added: u64,
    /// Results for units that had one, and that raised no new conflict.
    pub repeated: u64,
    /// Results that rest only on quarantined devices. Their units will be leased again.
    pub refused: u64,
    /// Results that contradict stored ones. If ignored here, disputes come back in a lease.
    pub conflicts: Vec<Conflict>,
}

/// A device that gets no work and whose results are refused, or a design whose boards do not.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Quarantine {
    /// The device's machine, or [`EVERY_HOST`] for a design.
    pub host: String,
    /// The device, or the design's hash.
    pub device: String,
    /// What it got wrong.
    pub reason: String,
    /// Since when, in seconds since 1970.
    pub time: u64,
}

impl Quarantine {
    /// A quarantine that begins now.
    pub fn new(source: &Source, reason: &str) -> Self {
        Self {
            host: source.host.clone(),
            device: source.device.clone(),
            reason: reason.into(),
            time: unix_time(),
        }
    }

    /// Whether it bars this source.
    pub fn covers(&self, source: &Source) -> bool {
        match self.host == EVERY_HOST {
            true => self.device == source.design,
            false => source.is_named(&self.host, &self.device),
        }
    }
}

impl fmt::Display for Quarantine {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let [device, host] = [&self.device, &self.host].map(crate::output::on_one_line);
        match self.host == EVERY_HOST {
            true => write!(formatter, "design {device}"),
            false => write!(formatter, "{device} on {host}"),
        }
    }
}

/// What a [`Finding`] is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum FindingKind {
    /// An audit got another count.
    Mismatch,
    /// A device failed a unit whose count is known.
    KnownAnswer,
    /// A late or repeated result differed from the stored one.
    Conflict,
    /// A wrong result was replaced.
    Replacement,
    /// A device was quarantined.
    Quarantine,
    /// A device was released from quarantine, or from a limit on its engines.
    Release,
    /// Damaged ranges were requeued.
    Repair,
    /// An engine overflowed or failed its own check, and the host counted the unit.
    FailedCheck,
    /// A board that failed under load was given fewer engines.
    EngineLimit,
    /// A board sent a result that belongs to none of its units.
    StrayResult,
    /// A kind that this release does not know.
    #[serde(other)]
    Other,
}

impl fmt::Display for FindingKind {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.serialize(formatter)
    }
}

/// Something that bears on how far the results can be trusted.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Finding {
    /// When, in seconds since 1970.
    pub time: u64,
    /// What it is about.
    pub kind: FindingKind,
    /// The machine concerned.
    pub host: String,
    /// The device concerned, or nothing.
    pub device: String,
    /// What was seen, in a sentence.
    pub detail: String,
}

impl Finding {
    /// A finding about a source, made just now.
    pub fn new(kind: FindingKind, source: &Source, detail: impl fmt::Display) -> Self {
        Self {
            time: unix_time(),
            kind,
            host: source.host.clone(),
            device: source.device.clone(),
            detail: detail.to_string(),
        }
    }
}

/// What one source delivered in one interval. Intervals widen as a run ages, and may overlap.
#[derive(Clone, Debug, PartialEq)]
pub struct Throughput {
    /// Who delivered.
    pub source: Arc<Source>,
    /// The interval's start, in seconds since 1970.
    pub start: u64,
    /// From the start to the end of the second of its last result.
    pub seconds: u64,
    /// The number of new results.
    pub units: u64,
    /// The sum of their counts, not weighted.
    pub completions: f64,
}

impl Throughput {
    /// The end of the interval, in seconds since 1970.
    pub fn end(&self) -> u64 {
        self.start.saturating_add(self.seconds)
    }
}

/// How far a run, or a shard, is.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Progress {
    /// Whether nothing is left to do. Only `Ledger::total` checks the results.
    pub complete: bool,
    /// Units whose result stands.
    pub units_done: u64,
    /// Those of them that were confirmed.
    pub units_confirmed: u64,
    /// The same, by what confirmed them.
    pub audits: Audits,
    /// Units with two different results.
    pub units_disputed: u64,
    /// Units in the run or shard.
    pub units_total: u64,
    /// Work done: a unit's work is its count plus one.
    pub work_done: f64,
    /// Work left, estimated from the units done near each one that is not; unknown at first.
    pub work_left: Option<f64>,
    /// Workers that hold a lease which has not expired.
    pub workers: u64,
}

impl Progress {
    /// The estimated share of the work that is done, from 0 to 1.
    pub fn work_fraction(&self) -> f64 {
        match self.work_left {
            _ if self.complete => 1.0,
            Some(left) => self.work_done / (self.work_done + left),
            None => 0.0,
        }
    }

    /// The same for an unfinished run, in percent and rounded down, so that it never shows 100.
    pub fn work_percent(&self) -> f64 {
        (self.work_fraction() * 1000.0).floor().min(999.0) / 10.0
    }
}
