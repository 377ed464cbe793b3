//! Counts a group of units by bit planes.
//!
//! For each colour of the [`product`], [`search`] takes [`levels`] of partial placements to two rows
//! short of the end. There a list is transposed into a word for each diagonal. A square is open where
//! both its diagonals are free, so the placements on two [`free`] squares are the popcount of an AND.
//! Each lane of a vector has one pair of rows. A [`kernel`] has the inner loops.

mod avx2;
mod avx512;
mod free;
mod kernel;
mod levels;
mod product;
mod search;
mod sets;
mod tables;

use std::sync::atomic::AtomicBool;

use self::kernel::Kernel;
use self::product::Product;
use super::groups::{Choice, Group};
use super::{Path, Runner};
use crate::processor::{Avx2, Avx512, BitPlanes};

/// The star counter proper.
#[derive(Debug)]
pub(super) struct Planes(Tuned);

#[derive(Debug)]
enum Tuned {
    Avx512(Product<BitPlanes>),
    Avx2(Product<Avx2>),
}

impl Planes {
    /// A counter, if the processor has the instructions and may use them.
    pub fn new() -> Option<Self> {
        Self::all(None).next()
    }

    /// Each such counter, the fastest first. Their levels hold so many blocks, if not the usual number.
    pub fn all(level: Option<usize>) -> impl Iterator<Item = Self> {
        let avx512 = BitPlanes::detect().filter(|_| Avx512::is_allowed());
        let avx512 = avx512.map(|kernel| Tuned::Avx512(Product::new(kernel, level)));
        let avx2 = Avx2::detect().map(|kernel| Tuned::Avx2(Product::new(kernel, level)));
        [avx512, avx2].into_iter().flatten().map(Self)
    }

    pub fn choice(&self) -> Choice {
        match self.0 {
            Tuned::Avx512(_) => BitPlanes::CHOICE,
            Tuned::Avx2(_) => Avx2::CHOICE,
        }
    }

    pub fn memory_needed(&self, n: u8) -> usize {
        match &self.0 {
            Tuned::Avx512(product) => product.memory_needed(n),
            Tuned::Avx2(product) => product.memory_needed(n),
        }
    }

    /// See [`Product::count`].
    pub fn count(
        &mut self,
        group: &Group,
        path: Path,
        runner: Runner,
        cancel: &AtomicBool,
    ) -> Option<Vec<u64>> {
        match &mut self.0 {
            Tuned::Avx512(product) => product.count(group, path, runner, cancel),
            Tuned::Avx2(product) => product.count(group, path, runner, cancel),
        }
    }
}
