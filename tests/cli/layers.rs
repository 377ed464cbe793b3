//! The host's modules import only from the layers that `docs/architecture.md` draws below them.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

/// Each module's depth in the drawing, whose lines hold modules and then, after a gap, their job.
fn depths() -> BTreeMap<String, usize> {
    let page = fs::read_to_string("docs/architecture.md").unwrap();
    let (_, section) = page.split_once("## The host's layers").unwrap();
    let drawing = section.split("```").nth(1).unwrap().lines().skip(1);
    let layers = drawing.map(|line| line.split("  ").next().unwrap());
    let modules = layers.enumerate().flat_map(|(depth, layer)| {
        layer
            .split(", ")
            .map(move |module| (module.to_owned(), depth))
    });
    modules.collect()
}

fn first_word(text: &str) -> &str {
    let mut words = text
        .trim_start()
        .split(|c: char| !c.is_alphanumeric() && c != '_');
    words.next().unwrap()
}

/// The top-level modules that a file names. `levels` is how many `super::` lead to the crate's root.
fn imports(source: &str, levels: usize) -> BTreeSet<&str> {
    // The tests at a file's end lie one module deeper.
    let outside_tests = source.split("#[cfg(test)]\nmod tests {").next().unwrap();
    let by_super = outside_tests
        .split(&*"super::".repeat(levels))
        .skip(1)
        .collect::<Vec<_>>();
    let mut names = BTreeSet::new();
    for path in source.split("crate::").skip(1).chain(by_super) {
        names.insert(first_word(path));
        let mut depth = 0;
        for (offset, character) in path.char_indices() {
            depth += i32::from(character == '{') - i32::from(character == '}');
            match (depth, character) {
                (0, _) => break,
                (1, '{' | ',') => drop(names.insert(first_word(&path[offset + 1..]))),
                _ => {}
            }
        }
    }
    names.remove("");
    names
}

fn visit(path: &Path, levels: usize, check: &mut impl FnMut(&Path, usize)) {
    match fs::read_dir(path) {
        Ok(entries) => entries.for_each(|entry| visit(&entry.unwrap().path(), levels + 1, check)),
        Err(_) if path.ends_with("mod.rs") => check(path, levels - 1),
        Err(_) if path.extension().is_some_and(|kind| kind == "rs") => check(path, levels),
        Err(_) => {}
    }
}

#[test]
fn no_import_runs_upward_or_sideways() {
    let (depths, mut found, mut faults) = (depths(), BTreeSet::new(), Vec::new());
    for entry in fs::read_dir("host/src").unwrap() {
        let path = entry.unwrap().path();
        let module = path.file_stem().unwrap().to_str().unwrap();
        if ["lib", "main"].contains(&module) {
            continue;
        }
        found.insert(module.to_owned());
        visit(&path, 1, &mut |file, levels| {
            for used in imports(&fs::read_to_string(file).unwrap(), levels) {
                if used != module && depths.get(used) <= depths.get(module) {
                    faults.push(format!("{} uses {used}", file.display()));
                }
            }
        });
    }
    assert_eq!(
        found,
        depths.into_keys().collect(),
        "the drawing is out of date"
    );
    assert!(faults.is_empty(), "{faults:#?}");
}

#[test]
fn every_way_to_write_an_import_is_seen() {
    let source = "use crate::farm::{Farm, Role};\nuse crate::{text, usb::{Usb, UsbPort}};\n\
                  use super::Own;\nuse super::super::ledger;\nfn f() { crate::plan::g() }";
    assert!(
        imports(source, 2)
            .into_iter()
            .eq(["farm", "ledger", "plan", "text", "usb"])
    );
}
