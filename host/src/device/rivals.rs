//! Other programs that have a board's port open. Whatever they read, the host never sees.

use std::path::Path;
use std::time::Duration;

use super::Connector;
use crate::usb::Listing;
use crate::usb::diagnosis::{Machine, Process};

/// Looking reads much of `/proc`.
const LOOK_EVERY: Duration = Duration::from_secs(5);
/// So many mishaps between two looks are more than a noisy line explains.
const HEAVY_LOSS: u64 = 20;

/// The other programs that have this port open, as far as this account may know.
pub(super) fn holders(path: &Path) -> Option<String> {
    let device = path.canonicalize().ok()?;
    // A virtual board keeps both ends of its terminal open.
    let serves_it = |process: &Process| {
        device.starts_with("/dev/pts") && process.devices.iter().any(|file| file.ends_with("ptmx"))
    };
    let is_rival = |process: &Process| {
        process.id != std::process::id() && process.devices.contains(&device) && !serves_it(process)
    };
    let processes = Machine::here(Listing::default()).processes.into_iter();
    let name =
        |process: Process| format!("{} (process {})", process.name.escape_debug(), process.id);
    let names: Vec<_> = processes.filter(is_rival).map(name).collect();
    (!names.is_empty()).then(|| names.join(" and "))
}

/// Warns when a port loses bytes, once for each explanation.
#[derive(Default)]
pub(super) struct LossWatch {
    mishaps: u64,
    next_look: Duration,
    last_warning: Option<String>,
}

impl LossWatch {
    /// Takes the number of frames that were damaged or failed to come.
    pub fn note(&mut self, mishaps: u64, connector: &mut dyn Connector, now: Duration) {
        self.mishaps += mishaps;
        if self.mishaps > 0 {
            self.suspect(connector, now);
        }
    }

    /// Looks for a reason why bytes fail to come.
    pub fn suspect(&mut self, connector: &mut dyn Connector, now: Duration) {
        if now < self.next_look {
            return;
        }
        self.next_look = now + LOOK_EVERY;
        let is_heavy = std::mem::take(&mut self.mishaps) >= HEAVY_LOSS;
        let warning = match connector.rivals() {
            Some(rivals) => format!("{rivals} has the port open too; end that program"),
            None if is_heavy => "check the cable, and that no other program reads the port".into(),
            None => return,
        };
        if self.last_warning.as_ref() != Some(&warning) {
            tracing::warn!(device = connector.name(), "bytes are being lost: {warning}");
            self.last_warning = Some(warning);
        }
    }
}
