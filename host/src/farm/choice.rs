//! The one place that chooses how to count. Every command that starts or plans a run asks it.

use anyhow::Result;
use queens_puzzle::{colours, coronal, join};

use super::{DeviceChoice, Roster, rings};
use crate::failure::bad_input;
use crate::method::{Capacity, MethodName};
use crate::plan::Method;

/// A slice costs an engine some 650 cycles however small the board. So a simulator, which has
/// one engine of either kind, is done sooner by the coronal method below this N.
const SIMULATED_COLOURS_FROM: u8 = 17;

/// What the user and the ledger have said about a run.
#[derive(Clone, Copy, Debug, Default)]
pub struct Wish {
    /// The side of the board.
    pub n: u8,
    /// `--method`.
    pub method: Option<MethodName>,
    /// `--rings`.
    pub rings: Option<u8>,
    /// Whether the run is a shard, which must agree with others whatever its devices.
    pub is_shard: bool,
    /// The method of the run's ledger, if there is one.
    pub stored: Option<Method>,
}

/// The method for a run. `listen` gives what the boards on serial ports offer, and is called only
/// if that matters.
pub fn choose_method(
    wish: &Wish,
    roster: &Roster,
    listen: impl FnOnce() -> Result<Vec<Capacity>>,
) -> Result<Method> {
    if let Some(method) = wish.decided()? {
        return Ok(method);
    }
    let name = wish.method.or(roster.stated_method());
    match name {
        Some(MethodName::Join) => return Ok(Method::Join),
        Some(MethodName::Colours) => return Ok(Method::Colours),
        None if roster.is_cpu_only() => return Ok(fastest_on_cpu(wish.n)),
        _ => {}
    }
    let listens = roster.is_ports_only() || name.is_none() && roster.has_ports();
    let offers = if listens { listen()? } else { Vec::new() };
    let largest = |method| {
        let offers = offers.iter().filter(|offer| offer.method == method);
        offers.map(|offer| offer.size).max()
    };
    let side = largest(MethodName::Coronal);
    let prefers_colours = match largest(MethodName::Colours) {
        Some(max_n) => max_n >= wish.n || side.is_none() && roster.is_ports_only(),
        None => {
            side.is_none()
                && roster
                    .entries
                    .iter()
                    .any(|entry| simulates_colours(entry, wish.n))
        }
    };
    Ok(match name {
        None if prefers_colours => Method::Colours,
        _ if roster.is_ports_only() => wish.coronal(side),
        _ => wish.coronal(roster.side_limit()),
    })
}

fn fastest_on_cpu(n: u8) -> Method {
    match n > join::MAX_N || colours::is_faster_than_join(n) {
        true => Method::Colours,
        false => Method::Join,
    }
}

fn simulates_colours(entry: &DeviceChoice, n: u8) -> bool {
    let DeviceChoice::Simulated(simulation) = entry else {
        return false;
    };
    let serves = |method| {
        simulation
            .design(Capacity { method, size: n })
            .is_ok_and(|design| design.is_some())
    };
    let board = simulation.board.as_ref();
    board.is_some_and(|board| board.default_method() == MethodName::Colours)
        || n >= SIMULATED_COLOURS_FROM && serves(MethodName::Colours)
}

impl Wish {
    /// The method, if it does not depend on the devices.
    pub fn decided(&self) -> Result<Option<Method>> {
        Ok(Some(match (self.method, self.rings, self.stored) {
            (Some(name @ (MethodName::Join | MethodName::Colours)), Some(_), _) => {
                return Err(bad_input(format!(
                    "--rings belongs to --method coronal, not to --method {name}"
                )));
            }
            (Some(MethodName::Join), ..) => Method::Join,
            (Some(MethodName::Colours), ..) => Method::Colours,
            (_, Some(_), _) => self.coronal(None),
            (None, _, Some(method)) | (_, _, Some(method @ Method::Coronal { .. })) => method,
            _ if self.is_shard => Method::Coronal {
                rings: rings::choose_for_shard(self.n),
            },
            _ => return Ok(None),
        }))
    }

    /// The coronal method, with the rings that were asked for or that engines of this side need.
    pub fn coronal(&self, side: Option<u8>) -> Method {
        let rings = self.rings.unwrap_or_else(|| rings::choose(self.n, side));
        Method::Coronal {
            rings: rings.min(coronal::most_rings(self.n)),
        }
    }
}
