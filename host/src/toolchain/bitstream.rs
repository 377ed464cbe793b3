//! Bitstream files: their names, their compression, and which chip they are for.

use std::io::{Read, Write};

use anyhow::Context;
use flate2::Compression;
use flate2::read::GzDecoder;
use flate2::write::GzEncoder;

use crate::board::{Board, Family};
use crate::failure::bad_input;

/// The largest 7-series bitstream has 56 MB.
pub(super) const LARGEST_BYTES: u64 = 64 << 20;

/// Every format names its chip before this offset.
const HEADER_BYTES: usize = 4096;

/// What a board's bitstream is called. openFPGALoader tells formats by their extension.
pub fn file_name(board: &Board) -> String {
    format!("{}.{}", board.name, extension(board))
}

pub(super) fn extension(board: &Board) -> &'static str {
    match board.chip.family {
        Family::Ice40 => "bin",
        Family::Ecp5 | Family::Xilinx7 => "bit",
        Family::Gowin => "fs",
    }
}

/// gzip with no time stamp, so that equal input gives equal output.
pub(super) fn compress(bytes: &[u8]) -> std::io::Result<Vec<u8>> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::best());
    encoder.write_all(bytes)?;
    encoder.finish()
}

/// Undoes gzip, and leaves anything else as it is.
pub(super) fn expand(bytes: &[u8]) -> anyhow::Result<Vec<u8>> {
    if !bytes.starts_with(&[0x1f, 0x8b]) {
        return Ok(bytes.to_vec());
    }
    let mut expanded = Vec::new();
    GzDecoder::new(bytes)
        .take(LARGEST_BYTES + 1)
        .read_to_end(&mut expanded)
        .context("the compressed bitstream is damaged")?;
    Ok(expanded)
}

/// Refuses a file whose own header does not name the board's chip.
pub fn check_part(board: &Board, bytes: &[u8]) -> anyhow::Result<()> {
    let header = &bytes[..bytes.len().min(HEADER_BYTES)];
    let chip = &board.chip;
    let idcode = |code: u32| format!("IDCODE {code:#010x}");
    let (found, wanted) = match chip.family {
        Family::Ice40 => (ice40_die(header), die_of_ice40(&chip.device)),
        Family::Ecp5 => (
            ecp5_idcode(header).map(idcode),
            idcode(chip.idcode.unwrap_or(0)),
        ),
        Family::Gowin => (
            gowin_idcode(header).map(idcode),
            idcode(chip.idcode.unwrap_or(0)),
        ),
        Family::Xilinx7 => {
            let package = chip.package.as_deref().unwrap_or_default();
            // An industrial part has an `i` between the two, and takes the same bitstream.
            let plain = |part: String| part.replacen("ti", "t", 1);
            (
                xilinx_part(header).map(plain),
                format!("{}{package}", chip.device),
            )
        }
    };
    let (name, part) = (&board.name, &board.part);
    match found {
        Some(found) if found == wanted => Ok(()),
        Some(found) => Err(bad_input(format!(
            "the bitstream is for another part: it names {found}, but the {part} on {name} is {wanted}"
        ))),
        None => Err(bad_input(format!(
            "the file is no bitstream for the {part} on {name}"
        ))),
    }
}

fn after<'a>(bytes: &'a [u8], marker: &[u8]) -> Option<&'a [u8]> {
    let start = bytes
        .windows(marker.len())
        .position(|window| window == marker)?;
    Some(&bytes[start + marker.len()..])
}

fn die_of_ice40(device: &str) -> String {
    let die = match device {
        "lp1k" | "hx1k" => "1k",
        "up3k" | "up5k" => "5k",
        _ => "8k",
    };
    format!("the {die} die")
}

/// An iCE40 bitstream has no IDCODE, but the width of its first bank differs from die to die.
fn ice40_die(header: &[u8]) -> Option<String> {
    let mut commands = after(header, &[0x7e, 0xaa, 0x99, 0x7e])?;
    // A command byte holds an opcode and the length of its operand.
    while *commands.first()? != 0x62 {
        commands = commands.get(1 + usize::from(commands[0] & 0xf)..)?;
    }
    Some(match u16::from_be_bytes(*commands[1..].first_chunk()?) {
        331 => die_of_ice40("hx1k"),
        691 => die_of_ice40("up5k"),
        871 => die_of_ice40("hx8k"),
        _ => "another iCE40 die".to_owned(),
    })
}

fn ecp5_idcode(header: &[u8]) -> Option<u32> {
    let commands = after(header, &[0xff, 0xff, 0xbd, 0xb3])?;
    Some(u32::from_be_bytes(
        *after(commands, &[0xe2, 0, 0, 0])?.first_chunk()?,
    ))
}

/// A Gowin bitstream is text, a command to a line in binary digits.
fn gowin_idcode(header: &[u8]) -> Option<u32> {
    let text = String::from_utf8_lossy(header);
    let mut commands = text.lines().filter(|line| line.len() == 64);
    let command = commands.find_map(|line| {
        let word = u64::from_str_radix(line, 2).ok()?;
        (word >> 56 & 0x7f == 0x06).then_some(word)
    })?;
    Some(command as u32)
}

/// Vivado's header is a list of lettered, counted strings, of which `b` is the part.
fn xilinx_part(header: &[u8]) -> Option<String> {
    let design = after(header, &[0x0f, 0xf0, 0x00, 0x00, 0x01, b'a'])?;
    let length = usize::from(u16::from_be_bytes(*design.first_chunk()?));
    let part = design.get(2 + length..)?.strip_prefix(b"b")?.get(2..)?;
    let name = part.split(|&byte| byte == 0).next()?;
    Some(String::from_utf8_lossy(name).into_owned())
}
