//! Remarks for the user, and output files that are written whole or not at all.

use std::fmt::Display;
use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::Path;

use anyhow::{Context, Result};
use tempfile::NamedTempFile;

use crate::failure::bad_input;

/// Tells the user something on standard error, if that is still open.
pub fn remark(message: impl Display) {
    let _ = writeln!(std::io::stderr(), "{message}");
}

/// Lets `write` fill the file at `path`, or standard output for `-`. If it fails, a file that was
/// there stays as it was.
pub fn write_to<T>(path: &Path, write: impl FnOnce(&mut dyn Write) -> Result<T>) -> Result<T> {
    let fill = |file: &mut dyn Write| {
        let mut buffered = BufWriter::with_capacity(1 << 16, file);
        let outcome = write(&mut buffered)?;
        buffered.flush()?;
        Ok(outcome)
    };
    let failure = || format!("cannot write {}", path.display());
    if path == Path::new("-") {
        return fill(&mut std::io::stdout().lock());
    }
    if path.is_dir() {
        return Err(bad_input(format!("{} is a folder", path.display())));
    }
    // A pipe or a device is to be written, not replaced.
    if path.exists() && !path.is_file() {
        return fill(&mut File::create(path).with_context(failure)?);
    }
    let target = fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
    let mut file = temporary_beside(&target)?;
    let outcome = fill(file.as_file_mut())?;
    file.as_file().sync_all().with_context(failure)?;
    file.persist(target).with_context(failure)?;
    Ok(outcome)
}

/// A new file that can be renamed to `path`, with the permissions of any other new file.
pub fn temporary_beside(path: &Path) -> Result<NamedTempFile> {
    let folder = path.parent().filter(|folder| *folder != Path::new(""));
    let folder = folder.unwrap_or(Path::new("."));
    if !folder.is_dir() {
        return Err(bad_input(format!(
            "there is no folder {}",
            folder.display()
        )));
    }
    let create = |name: &Path| File::options().write(true).create_new(true).open(name);
    let file = tempfile::Builder::new()
        .prefix(".queens-")
        .make_in(folder, create);
    file.with_context(|| format!("cannot write {}", path.display()))
}
