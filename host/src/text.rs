//! Reads a text file as editors and spreadsheets save it.

use std::borrow::Cow;
use std::fs::File;
use std::hint::black_box;
use std::io::Read;
use std::path::Path;

use anyhow::{Result, anyhow, ensure};
use encoding_rs_io::DecodeReaderBytesBuilder;

use crate::failure::bad_input;
use crate::figures;

/// What a table's rows, and a tidied copy of its text, take beside the text itself.
const USUAL_GROWTH: usize = 4;

/// The name and the text of a file, or of standard input for `-`. Every error is bad input.
pub fn read(path: &Path, most_bytes: u64) -> Result<(String, String)> {
    read_with_growth(path, most_bytes, USUAL_GROWTH)
}

/// As [`read`], for a caller that will need `growth` times the text's memory besides.
pub fn read_with_growth(path: &Path, most_bytes: u64, growth: usize) -> Result<(String, String)> {
    let name = match path == "-" {
        true => "standard input".to_owned(),
        false => path.display().to_string(),
    };
    let with_room = |text: String| require_memory(text.len().saturating_mul(growth)).map(|()| text);
    match decode(path, most_bytes).and_then(with_room) {
        Ok(text) => Ok((name, text)),
        Err(error) => Err(bad_input(format!("cannot read {name}: {error}"))),
    }
}

/// Fails now, with a message, where an allocation of this size would later abort the program.
pub fn require_memory(bytes: usize) -> Result<()> {
    reserve(bytes).map(|room| drop(black_box(room)))
}

fn reserve(bytes: usize) -> Result<String> {
    let mut room = String::new();
    let refused = |_| anyhow!("out of memory: it needs {}", figures::bytes(bytes as u64));
    room.try_reserve_exact(bytes).map_err(refused)?;
    Ok(room)
}

/// UTF-8, or UTF-16 with its mark.
fn decode(path: &Path, most_bytes: u64) -> Result<String> {
    let too_large = format!(
        "it is larger than the limit of {}",
        figures::bytes(most_bytes)
    );
    let (source, size): (Box<dyn Read>, _) = if path == "-" {
        (Box::new(std::io::stdin()), 0)
    } else {
        let file = File::open(path)?;
        let size = file.metadata()?.len();
        (Box::new(file), size)
    };
    ensure!(size <= most_bytes, too_large);
    let (mut text, mut source) = (reserve(size as usize)?, source.take(most_bytes + 1));
    DecodeReaderBytesBuilder::new()
        .encoding(Some(encoding_rs::UTF_8))
        .bom_override(true)
        .build(&mut source)
        .read_to_string(&mut text)?;
    ensure!(source.limit() > 0, too_large);
    Ok(text)
}

/// The text without a byte order mark, and with line feeds for line ends.
pub fn tidy(text: &str) -> Cow<'_, str> {
    let text = text.trim_start_matches('\u{feff}');
    match text.contains('\r') {
        true => text.replace("\r\n", "\n").replace('\r', "\n").into(),
        false => text.into(),
    }
}
