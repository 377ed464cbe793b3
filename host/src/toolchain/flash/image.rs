//! A bitstream that is known to be for a board, and what that board must say once it is loaded.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use anyhow::Context;
use serde::Deserialize;

use crate::board::{Board, original_method};
use crate::failure::bad_input;
use crate::method::MethodName;
use crate::toolchain::bitstream::{self, LARGEST_BYTES};
use crate::toolchain::flow::RECORD_FILE;
use crate::toolchain::manifest::Manifest;
use crate::toolchain::sources::{checksum, read};

/// A bitstream, checked against a board's chip.
#[derive(Clone, Debug)]
pub struct Image {
    pub(super) bytes: Vec<u8>,
    /// The hash that its greeting must carry.
    pub design_hash: u32,
    /// The rate at which it greets.
    pub baud: u32,
}

/// The part of a build's record that matters here. Vivado's output has no checksum.
#[derive(Deserialize)]
struct Expectation {
    #[serde(default = "original_method")]
    method: MethodName,
    design_hash: String,
    baud: u32,
    sha256: Option<String>,
}

impl Image {
    /// The bitstream that comes with this program.
    pub fn shipped(board: &Board, method: MethodName) -> anyhow::Result<Self> {
        board.design(method)?;
        let manifest = Manifest::shipped()?;
        let record = manifest.shipped_for(board, method).ok_or_else(|| {
            bad_input(format!(
                "no bitstream is shipped for the {method} design of this {}; make one with \
                 `queens build --method {method}`, and pass it with --bitstream",
                board.name
            ))
        })?;
        let bytes = record.shipped_bitstream()?;
        bitstream::check_part(board, &bytes)?;
        Self::new(bytes, &record.stamp.design_hash, record.stamp.baud)
    }

    /// A file, perhaps compressed. The `build.toml` beside it says which design it holds;
    /// without one, it must be the board's own design for the method.
    pub fn read(board: &Board, method: Option<MethodName>, path: &Path) -> anyhow::Result<Self> {
        let unusable = |error: anyhow::Error| bad_input(format!("{}: {error:#}", path.display()));
        let bytes = read_bitstream(path).map_err(unusable)?;
        bitstream::check_part(board, &bytes).map_err(unusable)?;
        let record_path = path.with_file_name(RECORD_FILE);
        if path == Path::new("-") || !record_path.exists() {
            let design = board.design_for(method)?;
            return Ok(Self {
                bytes,
                design_hash: board.gateware(&design)?.identity()?.design_hash,
                baud: design.baud,
            });
        }
        let record: Expectation = toml::from_str(&read(&record_path)?)
            .map_err(|error| bad_input(format!("{}: {error}", record_path.display())))?;
        if record.sha256.is_some_and(|sum| sum != checksum(&bytes)) {
            return Err(bad_input(format!(
                "{} does not have the checksum that {} gives; build it again",
                path.display(),
                record_path.display()
            )));
        }
        if let Some(method) = method.filter(|&method| method != record.method) {
            return Err(bad_input(format!(
                "{} holds a {} design, not a {method} one",
                path.display(),
                record.method
            )));
        }
        Self::new(bytes, &record.design_hash, record.baud)
    }

    fn new(bytes: Vec<u8>, design_hash: &str, baud: u32) -> anyhow::Result<Self> {
        let design_hash = u32::from_str_radix(design_hash, 16)
            .map_err(|_| bad_input(format!("'{design_hash}' is no design hash")))?;
        Ok(Self {
            bytes,
            design_hash,
            baud,
        })
    }
}

fn read_bitstream(path: &Path) -> anyhow::Result<Vec<u8>> {
    let source: Box<dyn Read> = match path == Path::new("-") {
        true => Box::new(std::io::stdin()),
        false => Box::new(File::open(path).context("cannot open it")?),
    };
    let mut bytes = Vec::new();
    source.take(LARGEST_BYTES + 1).read_to_end(&mut bytes)?;
    let bytes = bitstream::expand(&bytes)?;
    anyhow::ensure!(
        bytes.len() as u64 <= LARGEST_BYTES,
        "no bitstream is larger than {} MiB",
        LARGEST_BYTES >> 20
    );
    Ok(bytes)
}
