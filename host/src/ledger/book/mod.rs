//! The ledger's logic, which is the same on every database.
//!
//! One rule holds after every transaction: a range is either complete or in the queue. A range that
//! is neither has lost results, and that is damage.

mod blocks;
mod leases;
mod mending;
mod recording;
mod sources;
mod tallies;
mod totals;
mod trust;

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Result, ensure};

use self::sources::Sources;
use self::tallies::Changes;
use super::database::{Database, Purpose};
use super::error::{Contention, Replaced};
use super::lock::Lock;
use super::schema::Run;
use super::{Finding, Lease, Ledger, Progress, Quarantine, Record, Recorded, Source, Throughput};
use crate::failure::bad_input;
use crate::plan::Plan;

/// How often a transaction is repeated after it lost to another.
const ATTEMPTS: usize = 10;

/// A ledger on an SQL database.
pub struct Book {
    database: Box<dyn Database>,
    run: Run,
    writable: bool,
    /// Whether the database has held this run, so that every transaction must find it there.
    is_stored: bool,
    /// This worker's name in the queue.
    holder: u64,
    /// The leased ranges, each with the units for which no result was offered yet.
    held: BTreeMap<u64, BTreeSet<u64>>,
    sources: Sources,
    /// What the open transaction has yet to add to the tallies.
    changes: Changes,
    /// The number of units in each stratum.
    strata: Vec<u64>,
    /// Last, so that it outlives the connection.
    lock: Option<Lock>,
}

impl Book {
    pub fn new(database: Box<dyn Database>, run: Run, writable: bool) -> Self {
        Self {
            database,
            strata: tallies::strata(&run.plan),
            run,
            writable,
            is_stored: true,
            holder: rand::random(),
            held: BTreeMap::new(),
            sources: Sources::default(),
            changes: Changes::default(),
            lock: None,
        }
    }

    /// Opens the ledger of a plan, creating it if need be, in one transaction with `action`.
    pub fn create_or_resume<T>(
        database: Box<dyn Database>,
        plan: &Plan,
        action: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<(Self, T)> {
        let mut book = Self::new(database, Run::new(plan), true);
        book.is_stored = false;
        let outcome = book.transaction(Purpose::Create, |book| {
            match Run::read(&mut *book.database)? {
                Some(run) if run.plan == *plan => book.run = run,
                Some(Run { plan: stored, .. }) => {
                    return Err(bad_input(format!("it holds {stored}, not {plan}")));
                }
                None => {
                    book.run.create(&mut *book.database)?;
                    book.queue_all(plan.ranges())?;
                }
            }
            action(book)
        })?;
        book.is_stored = true;
        Ok((book, outcome))
    }

    /// Keeps a lock for as long as the ledger is open.
    pub fn holding(mut self, lock: Option<Lock>) -> Self {
        self.lock = lock;
        self
    }

    /// What tells this ledger from others of the same plan.
    pub fn id(&self) -> u64 {
        self.run.id
    }

    /// Fails if another ledger has taken this one's place, as it may have while a worker was
    /// paused. On a server, reading the row also keeps its table from being dropped meanwhile.
    fn check_identity(&mut self) -> Result<()> {
        let is_same = !self.is_stored || Run::stored_id(&mut *self.database)? == self.run.id;
        ensure!(is_same, Replaced);
        Ok(())
    }

    fn transaction<T>(
        &mut self,
        purpose: Purpose,
        action: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        let allowed = self.writable || purpose == Purpose::Read;
        ensure!(allowed, "the ledger is open for reading only");
        let outcome = self.database.begin(purpose).and_then(|()| {
            self.check_identity()?;
            let outcome = action(self)?;
            self.store_changes()?;
            // A reader has nothing to commit, and SQLite refuses to once it has met damage.
            match purpose {
                Purpose::Read => self.database.roll_back(),
                _ => self.database.script("COMMIT")?,
            }
            Ok(outcome)
        });
        if outcome.is_err() {
            self.database.roll_back();
            self.changes = Changes::default();
            // Some of the numbers may have been given out by this transaction.
            self.sources = Sources::default();
        }
        outcome
    }

    fn reading<T>(&mut self, action: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.transaction(Purpose::Read, action)
    }

    fn writing<T>(&mut self, mut action: impl FnMut(&mut Self) -> Result<T>) -> Result<T> {
        for _ in 1..ATTEMPTS {
            match self.transaction(Purpose::Write, &mut action) {
                Err(error) if error.is::<Contention>() => {}
                outcome => return outcome,
            }
        }
        self.transaction(Purpose::Write, action)
    }
}

impl Ledger for Book {
    fn plan(&self) -> &Plan {
        &self.run.plan
    }

    fn lease(&mut self, units: u64) -> Result<Vec<Lease>> {
        self.finish_revoking()?;
        let leases = self.writing(|book| book.take_from_queue(units))?;
        self.hold(&leases);
        Ok(leases)
    }

    fn renew(&mut self) -> Result<Vec<u64>> {
        let kept = self.writing(Self::extend_leases)?;
        let lost = self.held.extract_if(.., |range, _| !kept.contains(range));
        Ok(lost.map(|(range, _)| range).collect())
    }

    fn give_back(&mut self) -> Result<()> {
        self.held.clear();
        self.renew().map(drop)
    }

    fn record(&mut self, records: &[Record]) -> Result<Recorded> {
        if records.is_empty() {
            return Ok(Recorded::default());
        }
        let recorded = self.writing(|book| book.add_batch(records))?;
        self.mark_offered(records)?;
        Ok(recorded)
    }

    fn replace(&mut self, record: &Record) -> Result<()> {
        self.writing(|book| book.overwrite(record))?;
        self.mark_offered(std::slice::from_ref(record))
    }

    fn import(&mut self, records: &mut dyn Iterator<Item = Result<Record>>) -> Result<Recorded> {
        self.transaction(Purpose::Create, |book| book.add_stream(records))
    }

    fn read(&mut self, from: u64) -> Result<Vec<Record>> {
        self.reading(|book| book.standing_results(from))
    }

    fn quarantine(&mut self, source: &Source, reason: &str) -> Result<u64> {
        self.writing(|book| book.bar(source, reason))?;
        self.finish_revoking()
    }

    fn release(&mut self, host: &str, device: &str) -> Result<bool> {
        self.finish_revoking()?;
        self.writing(|book| book.unbar(host, device))
    }

    fn quarantined(&mut self) -> Result<Vec<Quarantine>> {
        self.reading(Self::list_quarantined)
    }

    fn note(&mut self, finding: &Finding) -> Result<()> {
        self.writing(|book| book.add_finding(finding))
    }

    fn findings(&mut self) -> Result<Vec<Finding>> {
        self.reading(Self::list_findings)
    }

    fn throughput(&mut self) -> Result<Vec<Throughput>> {
        self.reading(Self::list_throughput)
    }

    fn progress(&mut self) -> Result<Progress> {
        self.reading(Self::measure_progress)
    }

    fn total(&mut self) -> Result<Option<u128>> {
        self.checked_total()
    }
}
