//! Keeps a second run away from a ledger's file.
//!
//! The lock is on a file beside the ledger, since closing any handle of the ledger itself would drop
//! SQLite's own locks. The system releases it when its process dies, however that happens.

use std::fs::{self, File, TryLockError};
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};

use super::host_name;

/// The sole right to write a ledger's file.
pub struct Lock {
    path: PathBuf,
    _file: File,
}

impl Lock {
    pub fn take(ledger: &Path) -> Result<Self> {
        let path = beside(ledger, ".lock");
        loop {
            let mut options = File::options();
            let mut file = (options.append(true).create(true).open(&path))
                .with_context(|| format!("cannot create {}", path.display()))?;
            match file.try_lock() {
                Ok(()) => {}
                Err(TryLockError::WouldBlock) => {
                    let holder = fs::read_to_string(&path).unwrap_or_default();
                    bail!("it is in use by another run{}", holder.trim_end());
                }
                Err(TryLockError::Error(error)) => {
                    return Err(error).context("its file system cannot lock files");
                }
            }
            // The last holder may have removed the file between our opening and locking it.
            let locked = same_file::Handle::from_file(file.try_clone()?)?;
            if same_file::Handle::from_path(&path).is_ok_and(|named| named == locked) {
                // The name is a courtesy, which a full disk must not turn into a failure.
                let holder = format!(" (process {} on {})", std::process::id(), host_name());
                let _ = file.set_len(0).and_then(|()| writeln!(file, "{holder}"));
                return Ok(Self { path, _file: file });
            }
        }
    }
}

impl Drop for Lock {
    fn drop(&mut self) {
        let _ = fs::remove_file(&self.path);
    }
}

/// The name of a ledger's file, with links resolved, plus a suffix.
pub fn beside(ledger: &Path, suffix: &str) -> PathBuf {
    let path = fs::canonicalize(ledger).unwrap_or_else(|_| ledger.to_owned());
    let mut name = path.into_os_string();
    name.push(suffix);
    name.into()
}
