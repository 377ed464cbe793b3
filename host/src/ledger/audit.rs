//! What confirmed a result, and which confirmations outlive a quarantine.

use std::fmt;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{EVERY_HOST, Quarantine, Source};

/// How little a recount had in common with the count that it confirmed, weakest first.
/// The numbers are stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Independence {
    /// The ledger cannot tell: an earlier release made the audit, or the count came from a file.
    Unknown = 1,
    /// The same CPU and counter, on another image of the unit.
    Image = 2,
    /// Another device, which would share a fault of the design.
    Device = 3,
    /// Another implementation of the method.
    Implementation = 4,
    /// A whole run by another method, which gave the same total.
    Method = 5,
}

impl Independence {
    /// Every kind, weakest first.
    pub const ALL: [Self; 5] = [
        Self::Unknown,
        Self::Image,
        Self::Device,
        Self::Implementation,
        Self::Method,
    ];

    /// Its name in JSON and CSV.
    pub fn key(self) -> &'static str {
        match self {
            Self::Unknown => "unknown",
            Self::Image => "image",
            Self::Device => "device",
            Self::Implementation => "implementation",
            Self::Method => "method",
        }
    }

    pub(super) fn from_number(number: u64) -> Option<Self> {
        Self::ALL.into_iter().find(|&kind| kind as u64 == number)
    }
}

impl fmt::Display for Independence {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(match self {
            Self::Unknown => "by a recount of unknown independence",
            Self::Image => "by the same CPU on another image",
            Self::Device => "by another device of the same design",
            Self::Implementation => "by another implementation",
            Self::Method => "by another method",
        })
    }
}

/// The strongest recount that agreed with a result.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Audit {
    /// What it proves.
    pub independence: Independence,
    /// What made it, where that was one device and is known.
    pub by: Option<Arc<Source>>,
}

impl Audit {
    /// Whether a count, with this audit or none, rests only on what these quarantines bar.
    pub fn is_void(audit: Option<&Self>, source: &Source, quarantines: &[Quarantine]) -> bool {
        let auditor = audit.and_then(|audit| audit.by.as_deref());
        let of_auditor = auditor.and_then(|auditor| Suspicion::of(auditor, quarantines));
        let independence = audit.map(|audit| audit.independence);
        Suspicion::voids(Suspicion::of(source, quarantines), of_auditor, independence)
    }
}

/// Why a source is not believed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Suspicion {
    Device,
    Design,
}

impl Suspicion {
    pub fn of(source: &Source, quarantines: &[Quarantine]) -> Option<Self> {
        let barring = quarantines.iter().filter(|barred| barred.covers(source));
        let kind = |barred: &Quarantine| match barred.host == EVERY_HOST {
            true => Self::Design,
            false => Self::Device,
        };
        barring.map(kind).max()
    }

    pub fn voids(
        counter: Option<Self>,
        auditor: Option<Self>,
        independence: Option<Independence>,
    ) -> bool {
        match independence {
            None | Some(Independence::Image) => counter.is_some(),
            // As the release that stored it would have it, unless the whole design is at fault.
            Some(Independence::Unknown) => counter == Some(Self::Design),
            // Whatever is wrong with one board may be wrong with its twin.
            Some(Independence::Device) => counter.is_some() || auditor.is_some(),
            Some(Independence::Implementation | Independence::Method) => {
                counter.is_some() && auditor.is_some()
            }
        }
    }
}

/// How many results were confirmed, by each kind of recount.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Audits([u64; Independence::ALL.len()]);

impl Audits {
    /// Counts one more result.
    pub fn add(&mut self, independence: Independence) {
        self.add_many(independence, 1);
    }

    /// Counts several more results.
    pub fn add_many(&mut self, independence: Independence, units: u64) {
        let sum = &mut self.0[independence as usize - 1];
        *sum = sum.saturating_add(units);
    }

    /// The results whose strongest audit was of this kind.
    pub fn of(&self, independence: Independence) -> u64 {
        self.0[independence as usize - 1]
    }

    /// The results with any audit.
    pub fn total(&self) -> u64 {
        self.0.into_iter().fold(0, u64::saturating_add)
    }

    /// An object with a number for each kind.
    pub fn json(&self) -> serde_json::Value {
        let field = |kind: Independence| (kind.key(), self.of(kind));
        Independence::ALL.into_iter().map(field).collect()
    }
}

impl fmt::Display for Audits {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&crate::figures::units(self.total()))?;
        let kinds = Independence::ALL.into_iter().rev();
        let parts: Vec<_> = kinds
            .filter(|&kind| self.of(kind) > 0)
            .map(|kind| format!("{} {kind}", self.of(kind)))
            .collect();
        match parts.is_empty() {
            true => Ok(()),
            false => write!(formatter, " ({})", parts.join(", ")),
        }
    }
}
