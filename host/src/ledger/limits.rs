//! The engines that a board was cut down to, kept among the findings so that the next run knows.

use serde::Serialize;

use super::{Finding, FindingKind, Source};

/// A cap that the farm has put on a board.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct EngineLimit {
    /// The board's machine.
    pub host: String,
    /// The board.
    pub device: String,
    /// The most engines that it may use.
    pub engines: u8,
}

impl Finding {
    /// Notes a cap. The detail begins with its number, for [`engine_limits`] to read.
    pub fn engine_limit(source: &Source, engines: u8, reason: &str) -> Self {
        let detail = format!("{engines} at most, after this under load: {reason}");
        Self::new(FindingKind::EngineLimit, source, detail)
    }
}

/// The caps that stand: each device's latest, unless it has been released since.
pub fn engine_limits(findings: &[Finding]) -> Vec<EngineLimit> {
    let mut limits: Vec<EngineLimit> = Vec::new();
    for Finding {
        kind,
        host,
        device,
        detail,
        ..
    } in findings
    {
        if matches!(kind, FindingKind::EngineLimit | FindingKind::Release) {
            limits.retain(|limit| (&limit.host, &limit.device) != (host, device));
        }
        let number = detail.split(' ').next().and_then(|word| word.parse().ok());
        if let (FindingKind::EngineLimit, Some(engines)) = (kind, number) {
            let (host, device) = (host.clone(), device.clone());
            limits.push(EngineLimit {
                host,
                device,
                engines,
            });
        }
    }
    limits
}
