//! Numbers, sizes and lengths of time, as people read them. JSON and CSV have them in full.

use indicatif::{HumanBytes, HumanCount};

const YEAR: f64 = 365.25 * 86_400.0;

/// Every digit, with separators between the thousands.
pub fn grouped(number: u64) -> String {
    HumanCount(number).to_string()
}

/// Three significant digits, or all that stand before the point. From a billion, a power of ten.
pub fn figure(number: f64) -> String {
    match number {
        1e9.. => format!("{number:.3e}"),
        99.95.. => grouped(number.round_ties_even() as u64),
        _ if number > 0.0 => {
            let decimals = (2.0 - (number * 1.0005).log10().floor()).min(6.0) as usize;
            format!("{number:.decimals$}")
        }
        _ => "0".to_owned(),
    }
}

/// Three significant digits and an SI prefix, where space is short.
pub fn rounded(number: f64) -> String {
    let (mut number, mut prefix) = (number, "");
    for next in [" k", " M", " G", " T", " P", " E"] {
        if number >= 999.5 {
            (number, prefix) = (number / 1000.0, next);
        }
    }
    figure(number) + prefix
}

/// A number of units, with the noun.
pub fn units(number: u64) -> String {
    format!("{number} unit{}", if number == 1 { "" } else { "s" })
}

/// A size in binary units.
pub fn bytes(bytes: u64) -> String {
    HumanBytes(bytes).to_string()
}

/// A length of time, in the largest unit of which it holds two.
pub fn duration(seconds: f64) -> String {
    match seconds >= 2.0 * YEAR {
        true => figure(seconds / YEAR) + " years",
        false => duration_up_to_days(seconds),
    }
}

/// The same for a campaign, which is planned in core-days.
pub fn duration_up_to_days(seconds: f64) -> String {
    let units = [(86_400.0, "days"), (3600.0, "hours"), (60.0, "min")];
    match units.iter().find(|(length, _)| seconds >= 2.0 * length) {
        Some((length, unit)) => format!("{} {unit}", figure(seconds / length)),
        None if seconds.fract() == 0.0 => format!("{seconds} s"),
        None if seconds < 0.01 => "< 0.01 s".to_owned(),
        None => format!("{} s", figure(seconds)),
    }
}

/// A running clock, as in `0:07`, `3:25:07` or `12d 03:25`.
pub fn stopwatch(seconds: u64) -> String {
    let (minutes, hours) = (seconds / 60, seconds / 3600);
    match hours {
        0 => format!("{minutes}:{:02}", seconds % 60),
        1..24 => format!("{hours}:{:02}:{:02}", minutes % 60, seconds % 60),
        _ => format!("{}d {:02}:{:02}", hours / 24, hours % 24, minutes % 60),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_keep_three_digits() {
        let shown = [0.0, 0.25, 9.996, 12.34, 999.4, 999.6, 2.349e17].map(rounded);
        assert_eq!(
            shown,
            ["0", "0.250", "10.0", "12.3", "999", "1.00 k", "235 P"]
        );
        let shown = [0.001_5, 99.96, 14_764.2, 2.349e17].map(figure);
        assert_eq!(shown, ["0.00150", "100", "14,764", "2.349e17"]);
    }

    #[test]
    fn times_take_the_unit_that_suits_them() {
        let shown = [0.001, 119.0, 120.0, 9e4, 8.5e5, 1e9].map(duration);
        let expected = [
            "< 0.01 s",
            "119 s",
            "2.00 min",
            "25.0 hours",
            "9.84 days",
            "31.7 years",
        ];
        assert_eq!(shown, expected);
        let shown = [7, 3599, 12_307, 1_049_107].map(stopwatch);
        assert_eq!(shown, ["0:07", "59:59", "3:25:07", "12d 03:25"]);
    }
}
