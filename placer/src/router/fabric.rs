//! The chip's wires as a graph that is quick to search. Most tiles are alike, and share a pattern.

use std::collections::HashMap;

use super::database::{Database, Wire};
use crate::chip::Point;

/// The class of a wire that is no part of the general routing.
pub const LOCAL: u8 = 0;

/// A pip, seen from the wire that drives it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Edge {
    /// Added to the number of the driving wire's tile.
    tile_step: i16,
    index: u16,
    pub delay: u16,
    pub delay_per_load: u8,
    /// Of the wire that it drives.
    pub class: u8,
}

impl Edge {
    pub fn follow(self, from: Wire) -> Wire {
        let tile = from.tile().wrapping_add_signed(self.tile_step.into());
        Wire::new(tile, self.index.into())
    }
}

#[derive(Clone, Default, PartialEq, Eq, Hash)]
struct Pattern {
    /// For each wire, where its onward edges start and where its edges to pins do; then the end.
    starts: Vec<u32>,
    edges: Vec<Edge>,
    classes: Vec<u8>,
}

#[derive(Clone, Copy)]
struct Tile {
    point: Point,
    pattern: u32,
    first_wire: u32,
}

pub struct Fabric {
    tiles: Vec<Tile>,
    patterns: Vec<Pattern>,
    pub wires: usize,
    /// General wires of one name have one class, wherever they are.
    pub classes: usize,
}

/// `H02E0001`, say: a horizontal wire two tiles long.
pub fn is_general(name: &str) -> bool {
    name.starts_with(['H', 'V'])
}

/// The wires between a cell's output and the general routing.
pub fn is_outlet(name: &str) -> bool {
    let name = name.strip_prefix('J').unwrap_or(name);
    matches!(name.as_bytes(), [b'F' | b'Q', b'0'..=b'7'] | b"FCO")
}

impl Fabric {
    pub fn new(database: &Database) -> Self {
        let count = database.width * database.height;
        let mut numbers = HashMap::new();
        // Each wire's class, and whether a route can go on from it to other tiles.
        let mut kind = |wire| match database.name(wire) {
            name if is_general(name) => {
                let unused = numbers.len() as u8 + 1;
                (*numbers.entry(name).or_insert(unused), true)
            }
            name => (LOCAL, is_outlet(name)),
        };
        let kinds: Vec<Vec<_>> = (0..count)
            .map(|tile| database.wires(tile).map(&mut kind).collect())
            .collect();

        let (mut tiles, mut patterns, mut wires) = (Vec::new(), Vec::new(), 0);
        let mut known = HashMap::new();
        for tile in 0..count {
            let pattern = pattern(database, tile, &kinds);
            let number = known
                .entry(pattern)
                .or_insert_with_key(|pattern: &Pattern| {
                    patterns.push(pattern.clone());
                    patterns.len() as u32 - 1
                });
            tiles.push(Tile {
                point: database.point(tile),
                pattern: *number,
                first_wire: wires as u32,
            });
            wires += kinds[tile].len();
        }
        Self {
            tiles,
            patterns,
            wires,
            classes: numbers.len() + 1,
        }
    }

    /// Numbers the wires with no gaps.
    pub fn number(&self, wire: Wire) -> usize {
        self.tiles[wire.tile()].first_wire as usize + wire.index()
    }

    pub fn point(&self, wire: Wire) -> Point {
        self.tiles[wire.tile()].point
    }

    fn pattern(&self, wire: Wire) -> &Pattern {
        &self.patterns[self.tiles[wire.tile()].pattern as usize]
    }

    pub fn class(&self, wire: Wire) -> u8 {
        self.pattern(wire).classes[wire.index()]
    }

    /// The edges that lead onward, and those that lead to a cell's pin.
    pub fn edges(&self, wire: Wire) -> [&[Edge]; 2] {
        let Pattern { starts, edges, .. } = self.pattern(wire);
        let starts = &starts[2 * wire.index()..];
        [0, 1].map(|part| &edges[starts[part] as usize..starts[part + 1] as usize])
    }
}

fn pattern(database: &Database, tile: usize, kinds: &[Vec<(u8, bool)>]) -> Pattern {
    let mut pattern = Pattern::default();
    let mut to_pins = Vec::new();
    for wire in database.wires(tile) {
        pattern.classes.push(kinds[tile][wire.index()].0);
        pattern.starts.push(pattern.edges.len() as u32);
        for pip in database.downhill(wire) {
            let (class, leads_onward) = kinds[pip.to.tile()][pip.to.index()];
            let list = if leads_onward {
                &mut pattern.edges
            } else {
                &mut to_pins
            };
            list.push(Edge {
                tile_step: pip.to.tile() as i16 - tile as i16,
                index: pip.to.index() as u16,
                delay: pip.delay,
                delay_per_load: u8::try_from(pip.delay_per_load).unwrap_or(u8::MAX),
                class,
            });
        }
        pattern.starts.push(pattern.edges.len() as u32);
        pattern.edges.append(&mut to_pins);
    }
    pattern.starts.push(pattern.edges.len() as u32);
    pattern
}
