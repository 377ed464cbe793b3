//! The ledger: hands out the units of a run and keeps their results.
//!
//! [`Ledger`] is what the rest of the host sees. `book` holds its logic once, as SQL that both
//! databases run; `sqlite` and `postgres` only connect and translate.

mod audit;
mod block;
mod book;
mod copy;
mod database;
mod error;
mod limits;
mod location;
mod lock;
mod merge;
mod open;
#[cfg(test)]
mod outage_tests;
mod packing;
mod patient;
mod postgres;
mod published;
mod schema;
mod source;
mod spool;
mod sqlite;
mod summary;
mod types;

use std::time::Duration;

use anyhow::Result;

pub use audit::{Audit, Audits, Independence};
pub use copy::{Repaired, back_up, repair};
pub use error::{Damage, DamagedRange, name_some};
pub use limits::{EngineLimit, engine_limits};
pub use location::{Location, hide_passwords};
pub use merge::{Merged, confirm_by_total, merge};
pub use open::{Access, import, open, open_run, stored_plan};
pub use published::{Contradiction, published_total, self_published_total};
pub use source::{EVERY_HOST, Source, host_name};
pub use summary::Summary;
pub use types::{
    Conflict, Finding, FindingKind, Lease, Progress, Quarantine, Record, Recorded, Throughput,
    unix_time,
};

use crate::plan::Plan;

/// How often a worker must call [`Ledger::renew`].
pub const RENEW_EVERY: Duration = Duration::from_secs(2);

/// The stored state of one run.
///
/// A worker leases, records about once a second, and renews. With nothing left to lease it asks
/// for [`Ledger::total`] whenever [`Progress::complete`] holds, and otherwise keeps trying to lease,
/// since ranges come back when a host dies or a device is quarantined.
///
/// Every call that writes is one durable transaction, which costs milliseconds: pass batches.
///
/// A ledger from [`open_run`] rides out the absence of its server. Writes then wait on disk and
/// report nothing, leases come back empty, and `progress` and `quarantined` repeat their last answer.
/// A call may block for some seconds meanwhile. Any error that does come back ends the run.
pub trait Ledger: Send {
    /// What the run counts.
    fn plan(&self) -> &Plan;

    /// Leases whole ranges until they hold at least `units` units to do, or none is free.
    ///
    /// Ranges come in a scattered order, so that those done are a fair sample of the run. A lease
    /// ends by itself once a result was offered for each of its units.
    fn lease(&mut self, units: u64) -> Result<Vec<Lease>>;

    /// Extends this worker's leases, and returns the ranges that it has lost to other workers.
    /// Results for those are still welcome, but no longer needed.
    fn renew(&mut self) -> Result<Vec<u64>>;

    /// Ends all of this worker's leases, so that others need not wait for them to expire.
    fn give_back(&mut self) -> Result<()>;

    /// Stores results, in any order, leased or not.
    ///
    /// A unit's second result is compared with the first. If they are equal, it confirms the first
    /// as far as its source or its audit is independent of that. If they differ, the unit is
    /// disputed and counts as not done until [`Ledger::replace`] settles it, unless another
    /// implementation has confirmed only the stored one, which then stands.
    fn record(&mut self, records: &[Record]) -> Result<Recorded>;

    /// Stores a result that has won a vote, over whatever the unit held, and ends its dispute.
    /// If two boards had agreed on another count, their designs are quarantined.
    fn replace(&mut self, record: &Record) -> Result<()>;

    /// Stores a stream of results, or nothing if an item is an error or contradicts a stored
    /// result. Memory is constant; a stream in the order of the units is much the fastest.
    fn import(&mut self, records: &mut dyn Iterator<Item = Result<Record>>) -> Result<Recorded>;

    /// The next results that stand, from unit `from` on, in order; none at the end. See [`results`].
    /// A range that fails its checksum is a [`Damage`] error.
    fn read(&mut self, from: u64) -> Result<Vec<Record>>;

    /// Bars the source's device, whatever its design, or a [whole design](Source::whole_design),
    /// until it is released. Requeues the results that this [voids](Audit::is_void), and returns
    /// their number.
    fn quarantine(&mut self, source: &Source, reason: &str) -> Result<u64>;

    /// Lifts a quarantine. Returns whether there was one.
    fn release(&mut self, host: &str, device: &str) -> Result<bool>;

    /// The devices in quarantine, on all hosts.
    fn quarantined(&mut self) -> Result<Vec<Quarantine>>;

    /// Keeps a finding. The ledger notes conflicts, replacements, quarantines and releases itself.
    fn note(&mut self, finding: &Finding) -> Result<()>;

    /// The latest thousand findings, oldest first.
    fn findings(&mut self) -> Result<Vec<Finding>>;

    /// Results delivered by each source over time, oldest first.
    fn throughput(&mut self) -> Result<Vec<Throughput>>;

    /// How far the run is. Cheap at any size.
    fn progress(&mut self) -> Result<Progress>;

    /// Checks every range, and gives the total if this is a whole run with every unit done.
    ///
    /// Fails with [`Damage`] if a range is damaged, and with [`Contradiction`] if the total differs
    /// from the published one. A shard is checked too, but never has a total.
    fn total(&mut self) -> Result<Option<u128>>;
}

/// Streams the results that stand, in the order of the units, in constant memory.
pub fn results(ledger: &mut dyn Ledger) -> impl Iterator<Item = Result<Record>> {
    let mut from = Some(0);
    let mut page = Vec::new().into_iter();
    std::iter::from_fn(move || {
        if page.len() == 0 {
            match ledger.read(from.take()?) {
                Ok(records) => {
                    from = records.last().map(|last| last.unit + 1);
                    page = records.into_iter();
                }
                Err(error) => return Some(Err(error)),
            }
        }
        page.next().map(Ok)
    })
}

/// Warns through the log of a run, or else on standard error.
fn warn(message: impl std::fmt::Display) {
    if tracing::dispatcher::has_been_set() {
        tracing::warn!("{message}");
    } else {
        crate::output::remark(format_args!("warning: {message}"));
    }
}
