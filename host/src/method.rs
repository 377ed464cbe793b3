//! The ways to count, by the names that users give them.

use std::fmt;

use clap::ValueEnum;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use queens_protocol::Identity;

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
            2 => Some(Self::Colours),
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
