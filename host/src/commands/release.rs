//! `queens release`: lifts a device's quarantine, also while a run is going, or its engine limit.

use std::io::Write;

use anyhow::Result;
use serde_json::json;

use crate::failure::bad_input;
use crate::ledger::{
    self, Access, EVERY_HOST, EngineLimit, Finding, FindingKind, Location, Quarantine, Source,
    host_name,
};

#[derive(Debug, clap::Args)]
pub struct Arguments {
    /// The run's ledger: a file or a postgres:// URL
    #[arg(value_name = "L")]
    ledger: Location,
    /// The device or the design, as `queens status` names it
    #[arg(required_unless_present = "all", conflicts_with = "all")]
    device: Option<String>,
    /// Release every device of the host
    #[arg(long)]
    all: bool,
    /// The machine that the device is attached to [default: this one]
    #[arg(long)]
    host: Option<String>,
}

pub fn run(arguments: Arguments, json: bool) -> Result<()> {
    let mut ledger = ledger::open(&arguments.ledger, Access::Write)?;
    let host = arguments.host.unwrap_or_else(host_name);
    let is_named = |its_host: &str, device: &str| {
        let Some(name) = &arguments.device else {
            return its_host == host;
        };
        let named = Source {
            host: host.clone(),
            device: name.clone(),
            design: String::new(),
        };
        named.is_named(its_host, device) || its_host == EVERY_HOST && name == device
    };
    let is_chosen = |barred: &Quarantine| is_named(&barred.host, &barred.device);
    let mut limits = ledger::engine_limits(&ledger.findings()?);
    limits.retain(|limit| is_named(&limit.host, &limit.device));
    let (chosen, others): (Vec<_>, _) = ledger.quarantined()?.into_iter().partition(is_chosen);
    if let (Some(device), [], []) = (&arguments.device, &chosen[..], &limits[..]) {
        let names: Vec<_> = others.iter().map(Quarantine::to_string).collect();
        let names = if names.is_empty() {
            "none".into()
        } else {
            names.join(", ")
        };
        return Err(bad_input(format!(
            "{device} on {host} is not in quarantine; in quarantine: {names}"
        )));
    }
    for barred in &chosen {
        ledger.release(&barred.host, &barred.device)?;
    }
    for limit in &limits {
        let (host, device, design) = (host.clone(), limit.device.clone(), String::new());
        let source = Source {
            host,
            device,
            design,
        };
        ledger.note(&Finding::new(
            FindingKind::Release,
            &source,
            "may use all its engines",
        ))?;
    }
    let mut out = std::io::stdout();
    if json {
        return Ok(writeln!(
            out,
            "{}",
            json!({ "released": chosen, "engine_limits": limits })
        )?);
    }
    for barred in &chosen {
        writeln!(
            out,
            "released {barred}; it runs its known answers before it gets work"
        )?;
    }
    for EngineLimit { device, .. } in &limits {
        writeln!(
            out,
            "the next run tries all the engines of {device} on {host}"
        )?;
    }
    if chosen.is_empty() && limits.is_empty() {
        writeln!(out, "no device of {host} is in quarantine")?;
    }
    Ok(())
}
