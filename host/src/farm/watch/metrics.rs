//! The Prometheus text format, for node_exporter's textfile collector.

use std::path::Path;

use super::rates::Snapshot;
use crate::farm::scheduler::{Activity, State};
use crate::ledger::unix_time;

/// How every file of ours begins.
pub(super) const SIGNATURE: &str = "# HELP queens_";

type Reading = fn(&Activity) -> u64;

const COUNTERS: [(&str, &str, Reading); 4] = [
    ("units", "Units counted, audits included", |activity| {
        activity.units
    }),
    (
        "audits",
        "Units recounted to check another run",
        |activity| activity.audits,
    ),
    ("link_errors", "Damaged frames", |activity| {
        activity.link_errors
    }),
    ("losses", "Times the device was lost", |activity| {
        activity.losses
    }),
];

fn heading(name: &str, kind: &str, help: &str) -> String {
    format!("# HELP queens_{name} {help}.\n# TYPE queens_{name} {kind}\n")
}

fn label(device: &str) -> String {
    let escaped = device
        .replace('\\', "\\\\")
        .replace('"', "\\\"")
        .replace('\n', "\\n");
    format!("device=\"{escaped}\"")
}

pub(super) fn render(snapshot: &Snapshot) -> String {
    let outlook = snapshot.outlook;
    let seconds_left = snapshot.time_left.map(|left| left.as_secs() as f64);
    let gauges = [
        (
            "updated_timestamp_seconds",
            "When this file was written",
            Some(unix_time() as f64),
        ),
        (
            "units_done",
            "Units whose result stands",
            Some(outlook.units_done as f64),
        ),
        (
            "units_planned",
            "Units in the run",
            Some(outlook.units_total as f64),
        ),
        (
            "work_done_ratio",
            "Estimated share of the work that is done",
            snapshot.fraction(),
        ),
        (
            "time_left_seconds",
            "Estimated time to the end",
            seconds_left,
        ),
    ];
    let mut text = String::new();
    for (name, help, value) in gauges {
        if let Some(value) = value {
            text += &format!("{}queens_{name} {value}\n", heading(name, "gauge", help));
        }
    }
    let devices = || {
        (snapshot.devices.iter())
            .map(|(member, speed)| (label(&member.name), member, speed.solver_equivalents))
    };
    text += &heading(
        "device_state",
        "gauge",
        "1 for the state that the device is in",
    );
    for (label, member, _) in devices() {
        for word in State::WORDS {
            let value = u8::from(member.state.word() == word);
            text += &format!("queens_device_state{{{label},state=\"{word}\"}} {value}\n");
        }
    }
    text += &heading(
        "device_solver_equivalents",
        "gauge",
        "Speed over the last ten minutes",
    );
    for (label, _, speed) in devices() {
        text += &format!("queens_device_solver_equivalents{{{label}}} {speed}\n");
    }
    for (name, help, read) in COUNTERS {
        let name = format!("device_{name}_total");
        text += &heading(&name, "counter", help);
        for (label, member, _) in devices() {
            text += &format!("queens_{name}{{{label}}} {}\n", read(&member.activity));
        }
    }
    text
}

/// Renames a finished file into place, so that the collector never reads half of one.
pub(super) fn replace(path: &Path, text: &str) -> Result<(), String> {
    let write = || {
        let draft = crate::output::temporary_beside(path)?;
        std::fs::write(&draft, text)?;
        anyhow::Ok(draft.persist(path)?)
    };
    let failure =
        |error: anyhow::Error| format!("cannot write {}: {}", path.display(), error.root_cause());
    write().map(drop).map_err(failure)
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_device_name_stays_text() {
        assert_eq!(super::label("a\"\\\n"), r#"device="a\"\\\n""#);
    }
}
