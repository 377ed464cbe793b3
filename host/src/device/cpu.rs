//! One thread of the CPU as a device.

use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use queens_puzzle::{colours, join, reference};

use super::{Answer, Device, Event, Order, Work};

/// Counts one job in each poll, however long that takes.
pub struct Cpu {
    jobs: VecDeque<Order>,
    cancel: Arc<AtomicBool>,
    join_memory: usize,
    /// Kept with its N, since it caches lists that later units need.
    join: Option<(u8, join::Counter)>,
    colours: Option<colours::Counter>,
}

impl Cpu {
    /// A counter that gives up its job once `cancel` is set. The memory limit is for the join,
    /// and must have passed `join::memory_needed`.
    pub fn new(cancel: Arc<AtomicBool>, join_memory: Option<usize>) -> Self {
        Self {
            jobs: VecDeque::new(),
            cancel,
            join_memory: join_memory.unwrap_or(join::DEFAULT_MEMORY),
            join: None,
            colours: None,
        }
    }

    fn count_plainly(&mut self, work: &Work) -> Option<u64> {
        match work {
            Work::Position(position) => Some(reference::count(position)),
            Work::Colours(slices) => colours::plain::count(slices, &self.cancel),
            Work::Join(..) => unreachable!("the join has no plain counter"),
        }
    }

    /// The count, or `None` if it was cancelled.
    pub fn count(&mut self, work: &Work) -> Option<u64> {
        match work {
            Work::Position(position) => {
                queens_puzzle::count_completions_until(position, &self.cancel)
            }
            Work::Colours(slices) => {
                let counter = self.colours.get_or_insert_with(colours::Counter::new);
                counter.count(slices, &self.cancel)
            }
            Work::Join(unit, image) => {
                self.join.take_if(|(n, _)| *n != unit.n());
                let (_, counter) = self.join.get_or_insert_with(|| {
                    let counter = join::Counter::new(unit.n(), self.join_memory);
                    (
                        unit.n(),
                        counter.expect("the memory limit was checked before the run"),
                    )
                });
                counter.count(unit, *image, &self.cancel)
            }
        }
    }
}

impl Device for Cpu {
    fn order(&mut self, order: Order) {
        if let Order::Count { .. } | Order::CountPlainly { .. } = order {
            self.jobs.push_back(order);
        }
    }

    fn poll(&mut self, events: &mut Vec<Event>) {
        let (job, count) = match self.jobs.pop_front() {
            Some(Order::Count { job, work }) => (job, self.count(&work)),
            Some(Order::CountPlainly { job, work }) => (job, self.count_plainly(&work)),
            _ => return,
        };
        if count.is_some() {
            events.push(Event::Answer(Answer {
                job,
                count,
                engine: 0,
                cycles: 0,
            }));
        }
    }

    fn is_idle(&self) -> bool {
        self.jobs.is_empty()
    }
}
