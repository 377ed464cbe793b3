//! What a command that reads a ledger asks of its `--out`.

use std::path::Path;

use anyhow::Result;

use crate::failure::bad_input;
use crate::ledger::Location;

/// Refuses an `--out` that would mix with the JSON, or replace this ledger while it is read.
pub(super) fn check_destination(ledger: &Location, path: &Path, json: bool) -> Result<()> {
    if json && path == Path::new("-") {
        return Err(bad_input(
            "--json needs standard output to itself; name a file with --out",
        ));
    }
    match ledger.is_file(path) {
        true => Err(bad_input("--out would overwrite the ledger")),
        false => Ok(()),
    }
}
