//! End-to-end tests of the `queens` binary.

mod boards;
mod cpu;
mod evidence;
mod farm;
mod layers;
mod ledger;
mod model;
mod reading;
mod reference;
mod single;
mod support;
mod units;
mod watching;
