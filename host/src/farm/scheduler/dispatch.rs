//! Hands out runs, and takes them back.

use std::time::Duration;

use anyhow::Result;

use super::trial::{Need, Trial};
use super::{Member, Role, Scheduler};
use crate::device::Order;
use crate::farm::{Task, Workload};

/// With this many audits waiting, no new unit starts until they catch up.
const MOST_WAITING_AUDITS: usize = 256;
/// An idle device also runs what another has held for this long.
const STRAGGLER_AGE: Duration = Duration::from_secs(1);
/// A job's number is its trial's, and then the number of its run.
const RUNS: u64 = 4;

impl Scheduler {
    pub(super) fn open_trial(&mut self, task: Task) -> u64 {
        self.next_trial += 1;
        self.trials.insert(self.next_trial, Trial::new(task));
        self.next_trial
    }

    /// A job's number that no trial has.
    pub(super) fn job_outside_trials(&mut self) -> u64 {
        self.next_trial += 1;
        self.next_trial * RUNS
    }

    /// The trial that still waits for this job, and its number.
    pub(super) fn awaiting(&mut self, job: u64) -> Option<(u64, &mut Trial)> {
        let trial = self.trials.get_mut(&(job / RUNS))?;
        (trial.votes.len() as u64 == job % RUNS).then_some((job / RUNS, trial))
    }

    /// Fills the devices in turn, so that a few units spread over all of them.
    pub(super) fn dispatch(&mut self, workload: &mut dyn Workload, now: Duration) -> Result<()> {
        let mut hungry: Vec<_> = (0..self.members.len()).collect();
        while !hungry.is_empty() {
            for member in std::mem::take(&mut hungry) {
                if self.members[member].has_room()
                    && let Some(trial) = self.find_trial(member, workload, now)?
                {
                    self.send(member, trial, now);
                    hungry.push(member);
                }
            }
        }
        Ok(())
    }

    /// Requeues what a device held.
    pub(super) fn recall(&mut self, member: usize) {
        for job in std::mem::take(&mut self.members[member].jobs).into_keys() {
            if let Some((number, trial)) = self.awaiting(job) {
                trial.runners -= 1;
                match (trial.runners, trial.need()) {
                    (0, Need::Counter) => self.fresh.push_back(number),
                    (0, _) => self.audits.push_back(number),
                    _ => {}
                }
            }
        }
    }

    /// Gives idle engines the oldest jobs of others, so that no slow or hung device holds up the
    /// end of a run. The first answer counts.
    pub(super) fn duplicate_stragglers(&mut self, now: Duration) {
        let is_idle = |member: &Member| member.jobs.len() < member.engines();
        // The auditor is mostly idle, and copying a busy farm's audits would only heat it.
        let lacks_work = |member: &Member| member.role == Role::Counter && is_idle(member);
        if !self.members.iter().any(lacks_work) {
            return;
        }
        let jobs = self.members.iter().flat_map(|member| &member.jobs);
        let mut stragglers: Vec<_> = jobs
            .filter(|&(_, &since)| now >= since + STRAGGLER_AGE)
            .map(|(&job, _)| job)
            .collect();
        stragglers.sort_by_cached_key(|&job| (self.awaiting(job).map(|(_, t)| t.runners), job));
        stragglers.dedup();
        for job in stragglers {
            let Some(number) = self.awaiting(job).map(|(number, _)| number) else {
                continue;
            };
            let helper = self.members.iter().enumerate().position(|(at, member)| {
                is_idle(member)
                    && member.can_run(&self.trials[&number], at)
                    && !member.jobs.contains_key(&job)
            });
            if let Some(helper) = helper {
                self.send(helper, number, now);
            }
        }
    }

    fn find_trial(
        &mut self,
        member: usize,
        workload: &mut dyn Workload,
        now: Duration,
    ) -> Result<Option<u64>> {
        if let Some(place) = self
            .audits
            .iter()
            .position(|&number| self.suits(member, number))
        {
            return Ok(self.audits.remove(place));
        }
        if self.members[member].role == Role::Auditor || self.audits.len() >= MOST_WAITING_AUDITS {
            return Ok(None);
        }
        if self.fresh.is_empty()
            && let Some(task) = workload.next(now)?
        {
            let number = self.open_trial(task);
            self.fresh.push_back(number);
        }
        let suits = self
            .fresh
            .front()
            .is_some_and(|&number| self.suits(member, number));
        Ok(self.fresh.pop_front_if(|_| suits))
    }

    /// A trial that has ended suits anybody, so that it leaves the queue.
    pub(super) fn suits(&self, member: usize, number: u64) -> bool {
        let trial = self.trials.get(&number);
        trial.is_none_or(|trial| self.members[member].can_run(trial, member))
    }

    fn send(&mut self, member: usize, number: u64, now: Duration) {
        if let Some(trial) = self.trials.get_mut(&number) {
            let run = trial.votes.len();
            let (job, work) = (number * RUNS + run as u64, trial.work(run));
            let order = match trial.needs_plain_counter() {
                true => Order::CountPlainly { job, work },
                false => Order::Count { job, work },
            };
            trial.runners += 1;
            self.members[member].jobs.insert(job, now);
            self.orders.push((member, order));
        }
    }
}
