//! The files in `bitstreams/` belong to today's gateware.

use std::fs;

use queens::board::{Family, catalogue};
use queens::toolchain::bitstream::check_part;
use queens::toolchain::manifest::Manifest;
use queens::toolchain::sources::Sources;

#[test]
fn the_manifest_matches_the_gateware() {
    let manifest = Manifest::shipped().unwrap();
    for board in catalogue() {
        let Ok(design) = board.design(queens::method::MethodName::Coronal) else {
            continue;
        };
        let name = &board.name;
        let cure = format!("run `queens build --board {name} --ship`");
        if board.chip.family == Family::Xilinx7 {
            // The area is drawn out from the engine, so its own hash is enough.
            let stamp = &manifest.estimates.get(name).expect(&cure).stamp;
            let identity = board.gateware(&design).unwrap().identity().unwrap();
            assert_eq!(
                stamp.design_hash,
                format!("{:08x}", identity.design_hash),
                "{cure}"
            );
            continue;
        }
        let record = manifest.bitstreams.get(name).expect(&cure);
        let sources = Sources::new(&board, &design).unwrap();
        assert_eq!(record.stamp, sources.stamp, "{cure}");
        assert_eq!(record.sources_sha256, sources.fingerprint(), "{cure}");
        assert!(record.routed_mhz >= record.stamp.clock_mhz, "{name}");
        let summary = fs::read_to_string(format!("bitstreams/{name}.txt")).unwrap();
        assert!(summary.contains("Device utilisation") && summary.contains("Max frequency"));
    }
}

#[test]
fn each_bitstream_is_sound_and_suits_its_own_chip_alone() {
    let manifest = Manifest::shipped().unwrap();
    assert!(!manifest.bitstreams.is_empty());
    for (name, record) in &manifest.bitstreams {
        let bytes = record.shipped_bitstream().unwrap();
        for board in catalogue() {
            let verdict = check_part(&board, &bytes);
            assert_eq!(
                verdict.is_ok(),
                record.part.get(..9) == board.part.get(..9),
                "{name} on {}",
                board.name
            );
            for length in 0..400 {
                assert!(check_part(&board, &bytes[..length]).is_err() || verdict.is_ok());
            }
        }
    }
}
