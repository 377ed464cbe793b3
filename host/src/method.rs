//! The ways to count, by the names that users give them.

use std::fmt;

use clap::ValueEnum;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use queens_protocol::Identity;

use crate::output::advise;

/// Below this, a coronal count takes only seconds.
const COLOURS_MATTER_FROM: u8 = 18;

/// The value of `--method`, and of `method` in files.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    ValueEnum,
    serde::Deserialize,
    serde::Serialize,
)]
#[serde(rename_all = "lowercase")]
pub enum MethodName {
    /// Fix the queens of the outer rings and search the rest, on the CPU or on coronal gateware
    Coronal,
    /// Join half boards, on the CPU
    Join,
    /// Multiply the placements on dark and on light squares, on the CPU or on colours gateware
    #[value(alias = "colors")]
    #[serde(alias = "colors")]
    Colours,
}

/// A method and a size: what gateware offers, or what some work needs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Capacity {
    /// The kind of unit.
    pub method: MethodName,
    /// The side of the largest position for the coronal method, and otherwise the largest N.
    pub size: u8,
}

impl Capacity {
    /// Whether gateware with this capacity can do work that needs that one.
    pub fn covers(self, needed: Self) -> bool {
        self.method == needed.method && self.size >= needed.size
    }
}

/// Says, where a default that scripts rely on has chosen the coronal method, what that costs.
pub fn hint_at_colours(n: u8) {
    if n >= COLOURS_MATTER_FROM {
        advise(
            "Using the coronal method, which is the default here; --method colours is much faster",
        );
    }
}

impl MethodName {
    /// The methods that have a gateware design, oldest first.
    pub const GATEWARE: [Self; 2] = [Self::Coronal, Self::Colours];

    /// Reads a `--method` that names a gateware design.
    pub fn gateware_parser() -> impl TypedValueParser<Value = Self> {
        let names = Self::GATEWARE.iter().filter_map(Self::to_possible_value);
        PossibleValuesParser::new(names).try_map(|name| Self::from_str(&name, true))
    }

    /// The method of the gateware that greets like this, unless its protocol is unknown.
    pub fn of_greeting(identity: &Identity) -> Option<Self> {
        match identity.version {
            queens_protocol::layout::VERSION => Some(Self::Coronal),
            queens_protocol::colours::VERSION => Some(Self::Colours),
            _ => None,
        }
    }

    /// The name, as users write it.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Coronal => "coronal",
            Self::Join => "join",
            Self::Colours => "colours",
        }
    }
}

impl fmt::Display for MethodName {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.pad(self.as_str())
    }
}
