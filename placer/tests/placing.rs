//! Made-up netlists, with the ECP5's rules checked on the text that comes back.

use std::collections::{HashMap, HashSet};

use queens_placer::{PlaceError, Router, place};
use serde_json::{Map, Value, json};

/// A cell from its type, its parameters, and its ports with their nets.
fn cell(kind: &str, parameters: Value, inputs: &[(&str, u32)], outputs: &[(&str, u32)]) -> Value {
    let (mut directions, mut connections) = (Map::new(), Map::new());
    for (ports, direction) in [(inputs, "input"), (outputs, "output")] {
        for &(port, net) in ports {
            directions.insert(port.into(), direction.into());
            connections.insert(port.into(), json!([net]));
        }
    }
    json!({"type": kind, "parameters": parameters, "attributes": {}, "port_directions": directions, "connections": connections})
}

const STAGES: u32 = 60;
const CHAIN: u32 = 14;

/// Each engine is a ring of LUTs and registers with three enables, a carry chain and a RAM.
fn cells(engines: u32) -> Map<String, Value> {
    let mut cells = Map::new();
    for engine in 0..engines {
        let net = |group: u32, index: u32| 10_000 * engine + 1000 * group + index;
        let mut add = |name: String, cell| cells.insert(format!("stations${engine}.{name}"), cell);
        for stage in 0..STAGES {
            let before = net(3, (stage + STAGES - 1) % STAGES);
            let register = |input, output| {
                let inputs = [input, ("CE", net(4, stage % 3))];
                cell(
                    "TRELLIS_FF",
                    json!({"CEMUX": "CE"}),
                    &inputs,
                    &[("Q", output)],
                )
            };
            add(
                format!("lut{stage}"),
                cell(
                    "TRELLIS_COMB",
                    json!({}),
                    &[("A", before)],
                    &[("F", net(1, stage))],
                ),
            );
            add(
                format!("paired{stage}"),
                register(("DI", net(1, stage)), net(2, stage)),
            );
            add(
                format!("lone{stage}"),
                register(("M", net(2, stage)), net(3, stage)),
            );
        }
        for bit in 0..CHAIN {
            let inputs = [("A", net(3, bit)), ("FCI", net(5, bit))];
            let inputs = &inputs[..if bit == 0 { 1 } else { 2 }];
            add(
                format!("carry{bit}"),
                cell(
                    "TRELLIS_COMB",
                    json!({"MODE": "CCU2"}),
                    inputs,
                    &[("FCO", net(5, bit + 1))],
                ),
            );
        }
        add(
            "ram".into(),
            cell("DP16KD", json!({}), &[("DIA0", net(3, 30))], &[]),
        );
    }
    cells
}

fn text(cells: &Map<String, Value>) -> String {
    json!({"modules": {"top": {"settings": {"seed": "1"}, "cells": cells}}}).to_string()
}

/// A LUT's or flip-flop's column, row and slot.
fn slot(bel: &str) -> (i32, i32, i32) {
    let parts: Vec<_> = bel.split('/').collect();
    let site = parts[2].as_bytes();
    let slot = 2 * (site[5] - b'A') + (site[site.len() - 1] - b'0');
    (
        parts[0][1..].parse().unwrap(),
        parts[1][1..].parse().unwrap(),
        slot.into(),
    )
}

#[test]
fn placements_are_legal_short_and_repeatable() {
    let packed = text(&cells(3));
    let placed = place("25k", &packed, 7).unwrap();
    assert_eq!(placed, place("25k", &packed, 7).unwrap());
    assert_ne!(placed, place("25k", &packed, 8).unwrap());
    let placed: Value = serde_json::from_str(&placed).unwrap();
    let module = &placed["modules"]["top"];
    assert_eq!(module["settings"]["seed"], "1");
    let cells = module["cells"].as_object().unwrap();
    let bels: HashMap<_, _> = cells
        .iter()
        .map(|(name, cell)| (name.as_str(), cell["attributes"]["BEL"].as_str().unwrap()))
        .collect();
    assert_eq!(bels.values().collect::<HashSet<_>>().len(), cells.len());

    let mut enables = HashMap::new();
    for engine in 0..3 {
        let at = |name: &str, index: u32| {
            slot(bels[format!("stations${engine}.{name}{index}").as_str()])
        };
        let mut length = 0;
        for stage in 0..STAGES {
            assert_eq!(at("lut", stage), at("paired", stage));
            let ends = [at("paired", stage), at("lone", stage)];
            for (x, y, slot) in ends {
                assert_eq!(
                    *enables
                        .entry((x, y, slot / 2))
                        .or_insert((engine, stage % 3)),
                    (engine, stage % 3)
                );
            }
            length += ends[0].0.abs_diff(ends[1].0) + ends[0].1.abs_diff(ends[1].1);
        }
        assert!(
            2 * length < 3 * STAGES,
            "neighbours in the ring are {length} tiles apart in all"
        );
        let (x, y, _) = at("carry", 0);
        for bit in 0..CHAIN {
            assert_eq!(at("carry", bit), (x + bit as i32 / 8, y, bit as i32 % 8));
        }
    }
}

const PARTS: [&str; 6] = [
    "DPRAM_COMB0",
    "DPRAM_COMB1",
    "DPRAM_COMB2",
    "DPRAM_COMB3",
    "RAMW_BLOCK0",
    "RAMW_BLOCK1",
];

/// Adds a ring of LUT RAMs to the first engine, each writing the last one's registered first bit.
fn add_lut_rams(cells: &mut Map<String, Value>, rams: u32) {
    let net = |ram: u32, index: u32| 900_000 + 10 * (ram % rams) + index;
    for ram in 0..rams {
        let mut add =
            |part: &str, cell| cells.insert(format!("stations$0.words{ram}${part}"), cell);
        for (bit, part) in (0..).zip(PARTS) {
            let inputs = [("A", net(ram + 1, 4)), ("WD", net(ram, 5))];
            let (mode, inputs, outputs) = match bit {
                0..4 => ("DPRAM", &inputs[..], &[("F", net(ram, bit))][..]),
                _ => ("RAMW_BLOCK", &[][..], &[][..]),
            };
            add(
                part,
                cell("TRELLIS_COMB", json!({"MODE": mode}), inputs, outputs),
            );
        }
        let (data, written) = ([("C1", net(ram + 1, 4))], [("WDO0", net(ram, 5))]);
        add(
            "RAMW_SLICE",
            cell("TRELLIS_RAMW", json!({}), &data, &written),
        );
        let (read, held) = ([("DI", net(ram, 0))], [("Q", net(ram, 4))]);
        add("register", cell("TRELLIS_FF", json!({}), &read, &held));
    }
}

#[test]
fn a_lut_ram_has_three_slices_of_a_tile_and_moves_to_its_neighbours() {
    const RAMS: u32 = 40;
    let mut cells = cells(1);
    add_lut_rams(&mut cells, RAMS);
    let placed: Value = serde_json::from_str(&place("25k", &text(&cells), 1).unwrap()).unwrap();
    let bel = |name: &str| {
        placed["modules"]["top"]["cells"][name]["attributes"]["BEL"]
            .as_str()
            .unwrap()
    };
    let bels: HashSet<_> = cells.keys().map(|name| bel(name)).collect();
    assert_eq!(bels.len(), cells.len());
    let part = |ram: u32, part: &str| bel(&format!("stations$0.words{}${part}", ram % RAMS));
    let mut length = 0;
    for ram in 0..RAMS {
        let (x, y, _) = slot(part(ram, "register"));
        for (index, name) in (0..).zip(PARTS) {
            assert_eq!(slot(part(ram, name)), (x, y, index));
        }
        assert_eq!(part(ram, "register"), format!("X{x}/Y{y}/SLICEA.FF0"));
        assert_eq!(part(ram, "RAMW_SLICE"), format!("X{x}/Y{y}/SLICEC.RAMW"));
        let next = slot(part(ram + 1, "register"));
        length += x.abs_diff(next.0) + y.abs_diff(next.1);
    }
    assert!(2 * length < 3 * RAMS, "the ring is {length} tiles long");
    let (x, y, _) = slot(bel("stations$0.carry0"));
    for bit in 0..CHAIN as i32 {
        assert_eq!(
            slot(bel(&format!("stations$0.carry{bit}"))),
            (x + bit / 8, y, bit % 8)
        );
    }

    cells.remove("stations$0.words7$RAMW_BLOCK1");
    let error = place("25k", &text(&cells), 1).unwrap_err().to_string();
    assert!(error.contains("words7$RAMW_SLICE lacks a part"), "{error}");
}

#[test]
fn a_block_rams_tied_ports_stay_in_the_netlist() {
    let mut cells = cells(1);
    cells["stations$0.ram"]["connections"]["CEA"] = json!([]);
    let placed: Value = serde_json::from_str(&place("25k", &text(&cells), 1).unwrap()).unwrap();
    let ports = &placed["modules"]["top"]["cells"]["stations$0.ram"]["connections"];
    assert_eq!(ports, &json!({"CEA": ["x"], "DIA0": [3030]}));
}

#[test]
fn the_router_takes_only_a_database_that_it_knows() {
    for length in [0, 1000, 32_637_410] {
        for byte in [0, 0x7F, 0xFF] {
            assert!(Router::new(vec![byte; length]).is_none());
        }
    }
}

#[test]
fn what_cannot_be_placed_is_named() {
    let error = |cells: &Map<String, Value>| place("25k", &text(cells), 1).unwrap_err().to_string();
    assert_eq!(error(&cells(57)), "the chip has too few block RAMs");
    let mut odd = cells(1);
    odd.insert(
        "cleared".into(),
        cell("TRELLIS_FF", json!({}), &[("LSR", 1)], &[]),
    );
    assert!(error(&odd).contains("cleared has a set or reset"));
    odd.insert(
        "cleared".into(),
        cell("TRELLIS_COMB", json!({}), &[("A", 1)], &[("F", 1)]),
    );
    assert!(error(&odd).contains("combinational loop"));
    assert!(matches!(place("25k", "{}", 1), Err(PlaceError::Netlist(_))));
}
