//! A worker's ledger, which rides out the absence of its database.

use std::time::{Duration, Instant};

use anyhow::Result;

use super::book::Book;
use super::error::{Contention, Unavailable};
use super::spool::{Postponed, Spool};
use super::{Finding, Lease, Ledger, Progress, Quarantine, Record, Recorded, Source, Throughput};
use crate::plan::Plan;

const FIRST_PAUSE: Duration = Duration::from_millis(250);
const LONGEST_PAUSE: Duration = Duration::from_secs(5);

struct Outage {
    pause: Duration,
    retry: Instant,
    reason: String,
}

pub struct Patient {
    book: Book,
    spool: Spool,
    outage: Option<Outage>,
    progress: Progress,
    quarantined: Vec<Quarantine>,
}

impl Patient {
    /// Delivers what earlier workers on this host have left.
    pub fn new(mut book: Book, spool: Spool) -> Result<Self> {
        spool.deliver(&mut book)?;
        Ok(Self {
            progress: book.progress()?,
            quarantined: book.quarantined()?,
            book,
            spool,
            outage: None,
        })
    }

    /// Makes a call, after the writes that wait. Gives nothing while the database is away.
    fn attempt<T>(&mut self, call: impl FnOnce(&mut Book) -> Result<T>) -> Result<Option<T>> {
        if self
            .outage
            .as_ref()
            .is_some_and(|outage| Instant::now() < outage.retry)
        {
            return Ok(None);
        }
        match self.recover().and_then(|()| call(&mut self.book)) {
            Err(error) if error.is::<Unavailable>() || error.is::<Contention>() => {
                self.wait_longer(format!("{error:#}"));
                Ok(None)
            }
            outcome => outcome.map(Some),
        }
    }

    /// Lets the next call try the database at once.
    pub fn end_pause(&mut self) {
        if let Some(outage) = &mut self.outage {
            outage.retry = Instant::now();
        }
    }

    fn recover(&mut self) -> Result<()> {
        if self.outage.is_some() {
            // Whether or not anything waits, this shows that the same ledger is back.
            self.book.quarantined()?;
            let writes = self.spool.deliver(&mut self.book)?;
            self.outage = None;
            tracing::info!("the ledger is back; delivered {writes} waiting batches");
        }
        Ok(())
    }

    fn wait_longer(&mut self, reason: String) {
        let last = self.outage.take();
        if last.as_ref().is_none_or(|last| last.reason != reason) {
            let folder = self.spool.folder().display();
            tracing::warn!("the ledger is away ({reason}); results wait in {folder}");
        }
        let pause = last.map_or(FIRST_PAUSE, |last| LONGEST_PAUSE.min(last.pause * 2));
        self.outage = Some(Outage {
            pause,
            // Spread out, so that a restarted server is not met by all its workers at once.
            retry: Instant::now() + pause.mul_f64(rand::random_range(0.5..1.0)),
            reason,
        });
    }

    fn write<T: Default>(
        &mut self,
        call: impl FnOnce(&mut Book) -> Result<T>,
        postponed: impl FnOnce() -> Postponed,
    ) -> Result<T> {
        match self.attempt(call)? {
            Some(outcome) => Ok(outcome),
            None => self.spool.keep(&postponed()).map(|()| T::default()),
        }
    }

    /// For a call that has no harmless answer.
    fn insist<T>(&mut self, call: impl FnOnce(&mut Book) -> Result<T>) -> Result<T> {
        self.recover()?;
        call(&mut self.book)
    }
}

impl Ledger for Patient {
    fn plan(&self) -> &Plan {
        self.book.plan()
    }

    fn lease(&mut self, units: u64) -> Result<Vec<Lease>> {
        Ok(self.attempt(|book| book.lease(units))?.unwrap_or_default())
    }

    fn renew(&mut self) -> Result<Vec<u64>> {
        Ok(self.attempt(Book::renew)?.unwrap_or_default())
    }

    fn give_back(&mut self) -> Result<()> {
        // This is the last chance to deliver before the program ends.
        self.end_pause();
        if self.attempt(Book::give_back)?.is_none() {
            let folder = self.spool.folder().display();
            tracing::warn!("the next run on this host delivers the results in {folder}");
        }
        Ok(())
    }

    fn record(&mut self, records: &[Record]) -> Result<Recorded> {
        if records.is_empty() {
            return Ok(Recorded::default());
        }
        self.write(
            |book| book.record(records),
            || Postponed::Record(records.to_vec()),
        )
    }

    fn replace(&mut self, record: &Record) -> Result<()> {
        self.write(
            |book| book.replace(record),
            || Postponed::Replace(record.clone()),
        )
    }

    fn import(&mut self, records: &mut dyn Iterator<Item = Result<Record>>) -> Result<Recorded> {
        self.insist(|book| book.import(records))
    }

    fn read(&mut self, from: u64) -> Result<Vec<Record>> {
        self.insist(|book| book.read(from))
    }

    fn quarantine(&mut self, source: &Source, reason: &str) -> Result<u64> {
        // Until the database can say so itself, the device must not seem released.
        let is_it = |known: &Quarantine| known.host == source.host && known.device == source.device;
        if !self.quarantined.iter().any(is_it) {
            self.quarantined.push(Quarantine::new(source, reason));
        }
        let postponed = || Postponed::Quarantine(source.clone(), reason.into());
        self.write(|book| book.quarantine(source, reason), postponed)
    }

    fn release(&mut self, host: &str, device: &str) -> Result<bool> {
        self.insist(|book| book.release(host, device))
    }

    fn quarantined(&mut self) -> Result<Vec<Quarantine>> {
        if let Some(quarantined) = self.attempt(Book::quarantined)? {
            self.quarantined = quarantined;
        }
        Ok(self.quarantined.clone())
    }

    fn note(&mut self, finding: &Finding) -> Result<()> {
        self.write(
            |book| book.note(finding),
            || Postponed::Note(finding.clone()),
        )
    }

    fn findings(&mut self) -> Result<Vec<Finding>> {
        self.insist(Book::findings)
    }

    fn throughput(&mut self) -> Result<Vec<Throughput>> {
        self.insist(Book::throughput)
    }

    fn progress(&mut self) -> Result<Progress> {
        match self.attempt(Book::progress)? {
            Some(progress) => self.progress = progress,
            None => self.progress.complete = false,
        }
        Ok(self.progress.clone())
    }

    fn total(&mut self) -> Result<Option<u128>> {
        Ok(self.attempt(Book::total)?.flatten())
    }
}
