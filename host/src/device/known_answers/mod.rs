//! Short jobs whose answers the plain counters know, with which gateware proves itself.

mod colours;
mod coronal;

use std::sync::OnceLock;

use queens_protocol::Identity;
use queens_protocol::layout::MAX_SIDE;

use super::{Capacity, Work, is_simulated};
use crate::method::MethodName;

/// A simulator needs seconds for each slice of a large N, so it gets those only for such a job.
const SIMULATED_N: u8 = 16;

#[derive(Clone, Copy, Debug)]
pub(super) struct KnownAnswer {
    pub work: Work,
    pub count: u64,
}

/// The suite for gateware that is to serve `duty`, or anything that it can. The first is the
/// shortest, and some have a count above zero.
pub(super) fn suite(
    identity: &Identity,
    offered: Capacity,
    duty: Option<Capacity>,
) -> &'static [KnownAnswer] {
    type Suites = [OnceLock<Vec<KnownAnswer>>; MAX_SIDE as usize];
    static CORONAL: Suites = [const { OnceLock::new() }; MAX_SIDE as usize];
    static COLOURS: Suites = [const { OnceLock::new() }; MAX_SIDE as usize];
    if offered.method == MethodName::Coronal {
        let side = offered.size;
        return CORONAL[usize::from(side) - 1].get_or_init(|| coronal::generate(side));
    }
    let n = match duty {
        Some(duty) => duty.size,
        None if is_simulated(identity) => SIMULATED_N,
        None => offered.size,
    };
    let n = n.max(colours::SMALLEST_N).min(offered.size);
    COLOURS[usize::from(n) - 1].get_or_init(|| colours::generate(n))
}
