//! A bar chart of solver equivalents, on a logarithmic scale.

use super::output::figure;
use super::{Known, Row};

const WIDTH: f64 = 860.0;
const LEFT: f64 = 290.0;
const RIGHT: f64 = WIDTH - 130.0;
const TOP: f64 = 76.0;
const PITCH: f64 = 22.0;
const OURS: &str = "#1f66b3";
const THEIRS: &str = "#c2620a";

/// The SVG document. Rows without solver equivalents are left out.
pub(super) fn draw(rows: &[Row]) -> String {
    let rated = |row| Some((row, Row::rating(row)?));
    let mut bars: Vec<_> = rows.iter().filter_map(rated).collect();
    bars.sort_by(|first, second| second.1.total_cmp(&first.1));
    let decade = |bar: Option<&(&Row, f64)>| bar.map_or(0, |bar| bar.1.log10().floor() as i32);
    let (lowest, highest) = (decade(bars.last()), decade(bars.first()) + 1);
    let x = |exponent: f64| {
        LEFT + (RIGHT - LEFT) * (exponent - f64::from(lowest)) / f64::from(highest - lowest)
    };
    let bottom = TOP + PITCH * bars.len() as f64;
    let (height, axis) = (bottom + 52.0, bottom + 16.0);

    let mut lines = vec![format!(
        r##"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {height}" width="{WIDTH}" height="{height}" font-family="sans-serif" font-size="12" fill="#222">
<title>Speed in solver equivalents, by device</title>
<rect width="100%" height="100%" fill="#fff"/>
<text x="16" y="28" font-size="16" font-weight="bold">Speed at N = 27, in solver equivalents (log scale)</text>
<rect x="16" y="44" width="12" height="12" fill="{OURS}"/><text x="34" y="54">queens</text>
<rect x="100" y="44" width="12" height="12" fill="{THEIRS}"/><text x="118" y="54">Q27</text>
<rect x="166" y="44" width="12" height="12" fill="#555" fill-opacity="0.35"/><text x="184" y="54">pale: estimated, with no routed build</text>
<text x="16" y="{}" fill="#555">1 SE is one solver slice of Q27 at 100 MHz. Routed: timing met in nextpnr, cycles from simulation; not run on a board.</text>"##,
        height - 12.0
    )];
    for exponent in lowest..=highest {
        let (x, power) = (x(exponent.into()), 10f64.powi(exponent));
        let label = if exponent > 1 {
            figure(power)
        } else {
            format!("{power}")
        };
        lines.push(format!(
            r##"<path d="M{x:.1} {TOP}V{bottom}" stroke="#ddd"/><text x="{x:.1}" y="{axis}" text-anchor="middle" fill="#555">{label}</text>"##
        ));
    }
    for (index, (row, speed)) in bars.iter().enumerate() {
        let (top, end) = (TOP + PITCH * index as f64 + 3.0, x(speed.log10()));
        let baseline = top + 12.0;
        let colour = if row.design == "Q27" { THEIRS } else { OURS };
        let opacity = if row.known == Known::Estimated {
            0.35
        } else {
            1.0
        };
        let part = row.part.as_ref().map(|part| format!(" ({part})"));
        let name = escape(&format!("{}{}", row.device, part.unwrap_or_default()));
        let known = format!("{:?}", row.known).to_lowercase();
        lines.push(format!(
            r##"<text x="{}" y="{baseline}" text-anchor="end">{name}</text><rect x="{LEFT}" y="{top}" width="{:.1}" height="16" fill="{colour}" fill-opacity="{opacity}"/><text x="{:.1}" y="{baseline}">{} <tspan fill="#555">{known}</tspan></text>"##,
            LEFT - 8.0,
            end - LEFT,
            end + 6.0,
            figure(*speed)
        ));
    }
    lines.join("\n") + "\n</svg>\n"
}

impl Row {
    fn rating(&self) -> Option<f64> {
        self.solver_equivalents.filter(|speed| speed.is_normal())
    }
}

fn escape(text: &str) -> String {
    text.replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('>', "&gt;")
}
