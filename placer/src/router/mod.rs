//! Routes a placed netlist over the wires in nextpnr's own database, with nextpnr's own delays.

mod database;
mod fabric;
mod negotiation;
mod nets;
mod outlook;
mod pins;
mod search;

use std::time::Instant;

use crate::PlaceError;
use crate::netlist::Netlist;
use database::Database;
use fabric::Fabric;
use nets::Problem;

/// A timing-driven router for one chip.
pub struct Router(Database);

impl Router {
    /// Rises with every change that moves a wire, since builds then come out differently.
    pub const REVISION: u32 = 1;

    /// Takes the contents of `chipdb-25k.bin` or `chipdb-85k.bin`, if they are nextpnr 0.11.1's.
    pub fn new(database: Vec<u8>) -> Option<Self> {
        Database::new(database).map(Self)
    }

    /// Returns what [`place`](crate::place) wrote with its nets routed, and the megahertz that it
    /// expects at speed grade 6. A deadline can make it fail, but never changes its answer.
    pub fn route(
        &self,
        placed: &str,
        deadline: Option<Instant>,
    ) -> Result<(String, f32), PlaceError> {
        let netlist = Netlist::parse(placed)?;
        let fabric = Fabric::new(&self.0);
        let (problem, nets) = Problem::new(&self.0, &fabric, &netlist.cells)?;
        let (nets, period) = negotiation::negotiate(&fabric, &problem, nets, deadline)?;
        let routed = netlist.with_routing(|number| {
            let net = nets.binary_search_by_key(&number, |net| net.number).ok()?;
            Some(nets[net].routing(&self.0))
        })?;
        Ok((routed, 1000.0 / period))
    }
}
