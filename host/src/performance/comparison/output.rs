//! The comparison as text, CSV, JSON or a chart.

use std::io::Write;
use std::path::PathBuf;

use serde_json::{Value, json};

use super::{Row, chart};
use crate::output::write_to;

const LEGEND: &str = "
SE: one solver slice of Q27 at 100 MHz. Times assume the cost of a solution at N = 27;
`queens estimate` samples the real work. No routed or estimated row has run on a board.
";

/// The flags that say how to write the comparison.
#[derive(Debug, clap::Args)]
pub struct Output {
    /// Give the time that each device would take for this N
    #[arg(long, default_value_t = 27, value_parser = clap::value_parser!(u8).range(4..=32))]
    n: u8,
    /// How to write the comparison [default: by the extension of --out, or else a table]
    #[arg(long)]
    format: Option<Format>,
    /// Write the comparison to this file
    #[arg(long, value_name = "FILE", default_value = "-")]
    out: PathBuf,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
enum Format {
    Table,
    Csv,
    Json,
    Svg,
}

impl Output {
    /// Writes the rows where the flags say. With `--json`, standard output gets `summary`.
    pub fn write(&self, rows: &[Row], summary: Option<Value>) -> anyhow::Result<()> {
        if self.out.as_os_str() != "-" || summary.is_none() {
            let text = self.render(rows)?;
            write_to(&self.out, |out| Ok(out.write_all(text.as_bytes())?))?;
        }
        if let Some(summary) = summary {
            writeln!(std::io::stdout(), "{summary:#}")?;
        }
        Ok(())
    }

    /// A row with its derived figures.
    pub fn json(&self, row: &Row) -> Value {
        let mut value = json!(row);
        value["se_per_1000_cells"] = json!(row.per_thousand_cells());
        value["n"] = json!(self.n);
        value["seconds_for_n"] = json!(row.seconds_for(self.n));
        value
    }

    fn render(&self, rows: &[Row]) -> anyhow::Result<String> {
        let extension = self.out.extension().unwrap_or_default().to_string_lossy();
        let implied = clap::ValueEnum::from_str(&extension, true).unwrap_or(Format::Table);
        let values = || rows.iter().map(|row| self.json(row));
        Ok(match self.format.unwrap_or(implied) {
            Format::Table => self.table(rows),
            Format::Csv => csv(&values().collect::<Vec<_>>())?,
            Format::Json => format!("{:#}\n", values().collect::<Value>()),
            Format::Svg => chart::draw(rows),
        })
    }

    fn table(&self, rows: &[Row]) -> String {
        let time = format!("N = {}", self.n);
        let heading = [
            "Device",
            "Design",
            "Part",
            "Known",
            "Engines",
            "MHz",
            "Cells",
            "Solutions/s",
            "SE",
            "SE/1,000 cells",
            &time,
        ];
        let mut lines = vec![heading.map(str::to_owned)];
        lines.extend(rows.iter().map(|row| {
            let or_dash = |text: Option<String>| text.unwrap_or_else(|| "-".to_owned());
            [
                row.device.clone(),
                row.design.to_owned(),
                or_dash(row.part.clone()),
                format!("{:?}", row.known).to_lowercase(),
                row.engines.to_string(),
                or_dash(row.clock_mhz.map(|mhz| format!("{mhz:.1}"))),
                or_dash(row.cells.map(|cells| figure(cells.into()))),
                figure(row.solutions_per_second),
                or_dash(row.solver_equivalents.map(figure)),
                or_dash(row.per_thousand_cells().map(figure)),
                or_dash(row.seconds_for(self.n).map(duration)),
            ]
        }));
        let width = |column: usize| lines.iter().map(|line| line[column].chars().count()).max();
        let pad = |(column, cell): (usize, &String)| match (column, width(column).unwrap_or(0)) {
            (..4, width) => format!("{cell:<width$}"),
            (_, width) => format!("{cell:>width$}"),
        };
        let line = |cells: &[String; 11]| {
            let padded: Vec<_> = cells.iter().enumerate().map(pad).collect();
            padded.join("  ") + "\n"
        };
        lines.iter().map(line).collect::<String>() + LEGEND
    }
}

fn csv(rows: &[Value]) -> anyhow::Result<String> {
    let mut writer = csv::Writer::from_writer(Vec::new());
    let cell = |value: &Value| match value {
        Value::Null => String::new(),
        // A spreadsheet would take a port named like a formula for one.
        Value::String(text) if text.starts_with(['=', '+', '-', '@']) => format!("'{text}"),
        Value::String(text) => text.clone(),
        number => number.to_string(),
    };
    for (index, row) in rows.iter().filter_map(Value::as_object).enumerate() {
        if index == 0 {
            writer.write_record(row.keys())?;
        }
        writer.write_record(row.values().map(cell))?;
    }
    Ok(String::from_utf8(writer.into_inner()?)?)
}

/// At least three significant digits, with thousands set apart.
pub(super) fn figure(value: f64) -> String {
    if value >= 99.95 || value <= 0.0 {
        return indicatif::HumanCount(value.round_ties_even() as u64).to_string();
    }
    let decimals = (2.0 - value.log10().floor()).min(9.0) as usize;
    format!("{value:.decimals$}")
}

fn duration(seconds: f64) -> String {
    let units = [
        (31_557_600.0, "years"),
        (86_400.0, "days"),
        (3600.0, "hours"),
        (60.0, "min"),
    ];
    match units.iter().find(|(length, _)| seconds >= 2.0 * length) {
        Some((length, unit)) => format!("{} {unit}", figure(seconds / length)),
        None if seconds < 0.01 => "< 0.01 s".to_owned(),
        None => format!("{} s", figure(seconds)),
    }
}
