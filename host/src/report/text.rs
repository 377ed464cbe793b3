//! Numbers, times and names as the page shows them.

use indicatif::HumanCount;
use jiff::Timestamp;

use crate::output::printable;

/// With separators between the thousands.
pub fn grouped(number: u64) -> String {
    HumanCount(number).to_string()
}

/// Three significant digits and an SI prefix.
pub fn rounded(number: f64) -> String {
    let (mut number, mut prefix) = (number, "");
    for next in [" k", " M", " G", " T", " P", " E"] {
        if number >= 999.5 {
            (number, prefix) = (number / 1000.0, next);
        }
    }
    let decimals = match number {
        _ if number == 0.0 => 0,
        99.95.. => 0,
        9.995.. => 1,
        _ => 2,
    };
    format!("{number:.decimals$}{prefix}")
}

pub fn date(unix_seconds: u64) -> String {
    let time = Timestamp::from_second(unix_seconds as i64).unwrap_or(Timestamp::MAX);
    time.strftime("%F %T").to_string()
}

/// Keeps one long name or message from swelling the page.
pub fn clipped(text: &str, most_characters: usize) -> String {
    let text = printable(text);
    match text.char_indices().nth(most_characters) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text,
    }
}

pub fn device_name(host: &str, device: &str) -> String {
    match device {
        "" => clipped(host, 40),
        _ => format!("{} on {}", clipped(device, 40), clipped(host, 40)),
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn numbers_keep_three_digits() {
        let shown = [0.0, 0.25, 12.34, 999.4, 999.6, 2.349e17].map(super::rounded);
        assert_eq!(shown, ["0", "0.25", "12.3", "999", "1.00 k", "235 P"]);
    }
}
