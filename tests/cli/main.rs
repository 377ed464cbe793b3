//! End-to-end tests of the `queens` binary.

mod boards;
mod cpu;
mod evidence;
mod farm;
mod ledger;
mod model;
mod reference;
mod single;
mod support;
mod units;
