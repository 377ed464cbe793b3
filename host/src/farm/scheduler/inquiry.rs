//! Finds out whether a wrong count is one board's fault or its design's.
//!
//! Another board gets the very work that the first got wrong. Chance does not make both give the
//! same wrong count, so if they do, the design is quarantined.

use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;

use super::{Member, Scheduler, State};
use crate::device::{Answer, Order, Work};
use crate::farm::Workload;
use crate::ledger::{FindingKind, Source};

/// How long a run that is otherwise done waits for a board's answer.
const PATIENCE: Duration = Duration::from_secs(60);

/// A wrong count, to be tried on one board of each design.
#[derive(Debug)]
pub(super) struct Inquiry {
    pub index: u64,
    pub work: Work,
    pub culprit: Arc<Source>,
    pub wrong: u64,
    pub right: u64,
    /// The designs of which a board has given the right count, or the wrong one again.
    pub settled: Vec<String>,
    /// The member that has the work, and the job's number.
    pub witness: Option<(usize, u64)>,
}

impl Inquiry {
    /// Since when a board has held the work, if one still does.
    fn out_since(&self, members: &[Member]) -> Option<Duration> {
        let (member, job) = self.witness?;
        members[member].jobs.get(&job).copied()
    }

    fn may_ask(&self, member: &Member) -> bool {
        member.state == State::Working
            && !member.is_trusted()
            && member.kind().is_some_and(|kind| kind.takes(&self.work))
            && member.source != self.culprit
            && !self.settled.contains(&member.source.design)
    }
}

impl Scheduler {
    /// Sends out the work of inquiries, and tells whether an answer is worth waiting for.
    pub(super) fn pursue_inquiries(&mut self, now: Duration) -> bool {
        for at in 0..self.inquiries.len() {
            let inquiry = &self.inquiries[at];
            if inquiry.out_since(&self.members).is_none()
                && let Some(member) = self.members.iter().position(|one| inquiry.may_ask(one))
            {
                let (work, job) = (inquiry.work, self.job_outside_trials());
                self.inquiries[at].witness = Some((member, job));
                self.members[member].jobs.insert(job, now);
                self.orders.push((member, Order::Count { job, work }));
            }
        }
        let mut waits = (self.inquiries.iter()).filter_map(|one| one.out_since(&self.members));
        waits.any(|since| now < since + PATIENCE)
    }

    /// Takes an answer that belongs to no trial.
    pub(super) fn take_testimony(
        &mut self,
        number: usize,
        answer: Answer,
        workload: &mut dyn Workload,
    ) -> Result<()> {
        let is_its = |inquiry: &&mut Inquiry| inquiry.witness == Some((number, answer.job));
        let Some(inquiry) = self.inquiries.iter_mut().find(is_its) else {
            return Ok(());
        };
        let (witness, index, right) = (&self.members[number].source, inquiry.index, inquiry.right);
        match answer.count {
            Some(said) if said == inquiry.wrong => {
                let reason = format!(
                    "{} and {witness} both gave {said} for unit {index}, which has {right}",
                    inquiry.culprit
                );
                inquiry.settled.push(witness.design.clone());
                let mut designs = vec![inquiry.culprit.whole_design(), witness.whole_design()];
                designs.dedup();
                for design in designs {
                    workload.quarantine(&design, FindingKind::Mismatch, &reason)?;
                }
                // At once, lest their answers in this very step still count.
                self.review_members(workload);
            }
            Some(said) if said != right => {
                let reason =
                    format!("it answered {said} to unit {index}, and two runs gave {right}");
                self.quarantine(number, FindingKind::Mismatch, &reason, workload)?;
            }
            _ => inquiry.settled.push(witness.design.clone()),
        }
        Ok(())
    }
}
