//! A bar chart of the days for Q(27), on a logarithmic scale.

use super::table::{figure, time_for_27};
use super::{Known, OURS, Row};
use crate::performance::supply::Supply;

const WIDTH: f64 = 1040.0;
const LEFT: f64 = 290.0;
const RIGHT: f64 = WIDTH - 200.0;
const TOP: f64 = 76.0;
const PITCH: f64 = 20.0;
const OUR_FILL: &str = "#1f66b3";
const THEIR_FILL: &str = "#c2620a";

/// The SVG document.
pub(super) fn draw(rows: &[Row]) -> String {
    let mut rows: Vec<_> = rows.iter().collect();
    let days = |row: &Row| row.days_for_27().unwrap_or(f64::INFINITY);
    rows.sort_by(|first, second| days(first).total_cmp(&days(second)));
    let decades = || {
        rows.iter()
            .filter_map(|row| Some(row.days_for_27()?.log10()))
    };
    // The shortest bar must still have some length.
    let lowest = (decades().fold(1.0, f64::min) - 0.2).floor() as i32;
    let highest = decades().fold(1.0, f64::max).ceil() as i32;
    let x = |exponent: f64| {
        LEFT + (RIGHT - LEFT) * (exponent - f64::from(lowest)) / f64::from(highest - lowest)
    };
    let bottom = TOP + PITCH * rows.len() as f64;
    let (height, axis) = (bottom + 52.0, bottom + 16.0);

    let mut lines = vec![format!(
        r##"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {height}" width="{WIDTH}" height="{height}" font-family="sans-serif" font-size="12" fill="#222">
<title>The time for Q(27), by device and method</title>
<rect width="100%" height="100%" fill="#fff"/>
<text x="16" y="28" font-size="16" font-weight="bold">Days to count Q(27) (log scale; shorter is faster)</text>
<rect x="16" y="44" width="12" height="12" fill="{OUR_FILL}"/><text x="34" y="54">queens</text>
<rect x="100" y="44" width="12" height="12" fill="{THEIR_FILL}"/><text x="118" y="54">other projects</text>
<rect x="220" y="44" width="12" height="12" fill="#555" fill-opacity="0.35"/><text x="238" y="54">pale: estimated</text>
<text x="16" y="{}" fill="#555">Routed: timing met in nextpnr, cycles from simulation; not run on a board. Published: the authors' own time or speed.</text>"##,
        height - 12.0
    )];
    for exponent in lowest..=highest {
        let (x, power) = (x(exponent.into()), 10f64.powi(exponent));
        let label = match exponent {
            ..2 => format!("{power}"),
            2..6 => figure(power),
            _ => format!("{} million", power / 1e6),
        };
        lines.push(format!(
            r##"<path d="M{x:.1} {TOP}V{bottom}" stroke="#ddd"/><text x="{x:.1}" y="{axis}" text-anchor="middle" fill="#555">{label}</text>"##
        ));
    }
    for (index, row) in rows.iter().enumerate() {
        let end = row.days_for_27().map_or(LEFT, |days| x(days.log10()));
        lines.push(bar(row, TOP + PITCH * index as f64 + 3.0, end));
    }
    lines.join("\n") + "\n</svg>\n"
}

fn bar(row: &Row, top: f64, end: f64) -> String {
    let (name, fill) = match row.design {
        OURS => (row.device.clone(), OUR_FILL),
        design => (format!("{design} on {}", row.device), THEIR_FILL),
    };
    let opacity = match row.known {
        Known::Estimated => 0.35,
        _ => 1.0,
    };
    let caution = row.supply.filter(Supply::may_overload);
    let caution = caution.map(|supply| {
        let ([low, high], rated) = (supply.estimated_amps, supply.rated_amps);
        format!("; an estimated {low:.1} to {high:.1} A, regulator rated for {rated} A")
    });
    let baseline = top + 11.0;
    format!(
        r##"<text x="{}" y="{baseline}" text-anchor="end">{}, {}</text><rect x="{LEFT}" y="{top}" width="{:.1}" height="14" fill="{fill}" fill-opacity="{opacity}"/><text x="{:.1}" y="{baseline}">{} <tspan fill="#555">{}{}</tspan></text>"##,
        LEFT - 8.0,
        escape(&name),
        row.method_name(),
        end - LEFT,
        end + 6.0,
        escape(&time_for_27(row).unwrap_or_default()),
        row.known_name(),
        caution.unwrap_or_default()
    )
}

fn escape(text: &str) -> String {
    text.replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('>', "&gt;")
}
