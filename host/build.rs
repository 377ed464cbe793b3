//! Embeds whatever is in `bitstreams/`, so that an installed binary needs no checkout, and
//! the commit that certificates name.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, io};

const SOURCES: [&str; 6] = ["host", "puzzle", "protocol", "hdl", "sim", "Cargo.lock"];

fn git(arguments: &[&str]) -> Option<String> {
    let output = Command::new("git").args(arguments).output().ok()?;
    let text = String::from_utf8(output.stdout).ok()?;
    output.status.success().then(|| text.trim().to_owned())
}

/// With `-dirty` if the sources differ from it. A copy within some other repository has none.
fn commit() -> Option<String> {
    Path::new(".git").exists().then_some(())?;
    let history = git(&["rev-parse", "--git-path", "logs/HEAD"])?;
    for path in SOURCES.into_iter().chain([&*history]) {
        println!("cargo::rerun-if-changed={path}");
    }
    let status = ["--no-optional-locks", "status", "--porcelain", "--"];
    let changes = git(&[&status[..], &SOURCES].concat())?;
    let mark = if changes.is_empty() { "" } else { "-dirty" };
    Some(git(&["rev-parse", "HEAD"])? + mark)
}

fn main() -> io::Result<()> {
    if let Some(commit) = commit() {
        println!("cargo::rustc-env=QUEENS_COMMIT={commit}");
    }
    println!("cargo::rerun-if-changed=bitstreams");
    let mut names = Vec::new();
    for entry in fs::read_dir("bitstreams")? {
        let name = entry?.file_name().to_string_lossy().into_owned();
        if name.ends_with(".gz") {
            names.push(name);
        }
    }
    names.sort();
    let entry = |name: &String| {
        format!(
            "({name:?}, include_bytes!(concat!(env!(\"CARGO_MANIFEST_DIR\"), \"/bitstreams/\", {name:?}))),"
        )
    };
    let entries: String = names.iter().map(entry).collect();
    let out = PathBuf::from(env::var_os("OUT_DIR").expect("Cargo sets OUT_DIR"));
    fs::write(out.join("bitstreams.rs"), format!("&[{entries}]"))
}
