//! The tables of a ledger, and the row that says which run it holds.

use anyhow::{Result, bail};
use serde::{Deserialize, Serialize};

use super::block::CHECKSUM;
use super::database::{Database, Row, Value};

use super::error::Corrupt;
use super::types::unix_time;
use crate::failure::bad_input;
use crate::method::MethodName;
use crate::plan::{Method, Plan, Shard};

/// The newest format. Every release reads all earlier formats.
const FORMAT: u64 = 2;

pub const TABLES: &str = "
CREATE TABLE queens_run (format {integer} NOT NULL, run TEXT NOT NULL, checksum {integer} NOT NULL);
CREATE TABLE queens_queue (turn {integer} PRIMARY KEY, holder {integer}, expires {integer});
CREATE INDEX queens_held ON queens_queue (holder) WHERE holder IS NOT NULL;
CREATE TABLE queens_ranges (number {integer} PRIMARY KEY, suspects {integer}, block {bytes});
CREATE TABLE queens_sources (id {serial}, host TEXT, device TEXT, design TEXT,
 UNIQUE (host, device, design));
CREATE TABLE queens_tallies (stratum {integer} PRIMARY KEY, done {integer}, confirmed {integer},
 work DOUBLE PRECISION);
CREATE TABLE queens_throughput (start {integer}, source {integer}, latest {integer},
 units {integer}, completions DOUBLE PRECISION, PRIMARY KEY (start, source)) {clustered};
CREATE TABLE queens_disputes (unit {integer} PRIMARY KEY, count {integer}, source {integer},
 time {integer});
CREATE TABLE queens_quarantine (host TEXT, device TEXT, reason TEXT, time {integer},
 revoked {integer}, PRIMARY KEY (host, device)) {clustered};
CREATE TABLE queens_findings (id {serial}, time {integer}, kind TEXT, host TEXT, device TEXT,
 detail TEXT);
";

/// What a ledger says about its run.
#[derive(Clone, Debug)]
pub struct Run {
    pub plan: Plan,
    /// When the ledger was created, in seconds since 1970.
    pub created: u64,
    /// Tells this ledger from others of the same plan.
    pub id: u64,
}

/// The stored form of a [`Run`].
#[derive(Serialize, Deserialize)]
struct Description {
    n: u8,
    /// From format 2. Format 1 is coronal if it has rings, and otherwise the join.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    method: Option<MethodName>,
    rings: Option<u8>,
    shard: Option<(u32, u32)>,
    fingerprint: u64,
    created: u64,
    id: u64,
}

impl Description {
    fn read(database: &mut dyn Database) -> Result<Self> {
        let sound = |row: &Row| {
            let text = row.text(0).ok()?;
            (CHECKSUM.checksum(text.as_bytes()) == row.integer(1).ok()?).then_some(text)
        };
        let rows = database.query("SELECT run, checksum FROM queens_run", &[])?;
        let Some(text) = rows.iter().find_map(sound) else {
            bail!(Corrupt("its description fails its checksum".into()));
        };
        Ok(serde_json::from_str(&text)?)
    }
}

impl Run {
    pub fn new(plan: &Plan) -> Self {
        Self {
            plan: plan.clone(),
            created: unix_time(),
            id: rand::random(),
        }
    }

    /// Creates the tables of this run, all empty.
    pub fn create(&self, database: &mut dyn Database) -> Result<()> {
        database.script(TABLES)?;
        self.describe(database)
    }

    /// Stores the description twice, since no result can be read without it.
    pub fn describe(&self, database: &mut dyn Database) -> Result<()> {
        // The oldest format that can hold the run, so that older releases read it or refuse it.
        let (format, method) = match self.plan.method().name() {
            MethodName::Coronal | MethodName::Join => (1, None),
            method => (FORMAT, Some(method)),
        };
        let description = serde_json::to_string(&Description {
            n: self.plan.n(),
            method,
            rings: self.plan.method().rings(),
            shard: self
                .plan
                .shard()
                .map(|shard| (shard.index(), shard.count())),
            fingerprint: self.plan.fingerprint(),
            created: self.created,
            id: self.id,
        })?;
        let checksum = CHECKSUM.checksum(description.as_bytes());
        database.script("DELETE FROM queens_run")?;
        let row = [format.into(), Value::Text(description), checksum.into()];
        database.query(
            "INSERT INTO queens_run VALUES ($1, $2, $3), ($1, $2, $3)",
            &row,
        )?;
        Ok(())
    }

    /// The id of the run in a database that has one, without the cost of numbering its units.
    pub fn stored_id(database: &mut dyn Database) -> Result<u64> {
        Ok(Description::read(database)?.id)
    }

    /// The run in a database, if it has one.
    pub fn read(database: &mut (dyn Database + 'static)) -> Result<Option<Self>> {
        if !database.has_ledger()? {
            return Ok(None);
        }
        // This column alone is promised to exist in every format.
        let format = database.integer("SELECT format FROM queens_run ORDER BY format", &[])?;
        if let Some(format) = format.filter(|&format| format > FORMAT) {
            return Err(bad_input(format!(
                "it has format {format}, from a newer release of queens; this release reads up \
                 to format {FORMAT}"
            )));
        }
        let description = Description::read(database)?;
        let method = match (description.method, description.rings) {
            (Some(MethodName::Colours), _) => Method::Colours,
            (_, Some(rings)) => Method::Coronal { rings },
            (_, None) => Method::Join,
        };
        let shard = description
            .shard
            .map(|(index, count)| Shard::new(index, count));
        let plan = Plan::new(description.n, method, shard.transpose().map_err(bad_input)?)?;
        if plan.fingerprint() != description.fingerprint {
            bail!("it numbers the units of {plan} in another way than this release does");
        }
        Ok(Some(Self {
            plan,
            created: description.created,
            id: description.id,
        }))
    }
}
