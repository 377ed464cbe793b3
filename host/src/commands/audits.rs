//! What the commands that count say about their audits.

use crate::farm::Roster;
use crate::ledger::Audits;

/// Says how many units were audited, and by what. A plain run on the CPU has nothing to say.
pub fn tell_audits(audits: &Audits, roster: &Roster, share: Option<f64>) {
    if audits.total() > 0 || share.is_some() || !roster.is_cpu_only() {
        tracing::info!("confirmed by audit: {audits}");
    }
}
