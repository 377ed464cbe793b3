//! The state of a search, and the small records that travel with it.

use rust_hdl::prelude::*;

/// The free lines of a board of side `M`, which has `D = 2M - 1` diagonals each way.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Masks<const M: usize, const D: usize> {
    pub rows: Bits<M>,
    pub columns: Bits<M>,
    pub sums: Bits<D>,
    pub differences: Bits<D>,
}

// `derive(LogicStruct)` cannot take generics, so this spells out what `hdl_gen` calls.
macro_rules! field_layout {
    ($width_name:ident, $offset_name:ident, $width:expr, $offset:expr) => {
        pub fn $width_name(&self) -> usize {
            $width
        }

        pub fn $offset_name(&self) -> usize {
            $offset
        }
    };
}

impl<const M: usize, const D: usize> Masks<M, D> {
    field_layout!(get_my_width_rows, get_my_offset_rows, M, 0);
    field_layout!(get_my_width_columns, get_my_offset_columns, M, M);
    field_layout!(get_my_width_sums, get_my_offset_sums, D, 2 * M);
    field_layout!(
        get_my_width_differences,
        get_my_offset_differences,
        D,
        2 * M + D
    );
}

impl<const M: usize, const D: usize> Synth for Masks<M, D> {
    const BITS: usize = {
        assert!(D == 2 * M - 1);
        2 * (M + D)
    };

    fn descriptor() -> TypeDescriptor {
        let fields = [("rows", M), ("columns", M), ("sums", D), ("differences", D)];
        let fields = fields.map(|(name, width)| {
            let kind = TypeDescriptor {
                name: format!("Bits::<{width}>"),
                kind: TypeKind::Bits(width),
            };
            Box::new(TypeField {
                fieldname: name.to_string(),
                kind,
            })
        });
        TypeDescriptor {
            name: "Masks".to_string(),
            kind: TypeKind::Composite(fields.into()),
        }
    }

    fn vcd(self) -> VCDValue {
        let fields = [
            self.rows.vcd(),
            self.columns.vcd(),
            self.sums.vcd(),
            self.differences.vcd(),
        ];
        VCDValue::Composite(fields.map(Box::new).into())
    }

    fn verilog(self) -> VerilogLiteral {
        let lines = bit_cast::<192, M>(self.rows) | bit_cast::<192, M>(self.columns) << M as u64;
        let diagonals =
            bit_cast::<192, D>(self.sums) | bit_cast::<192, D>(self.differences) << D as u64;
        (lines | diagonals << (2 * M) as u64).into()
    }
}

/// A row or a column.
#[derive(Clone, Copy, Debug, Default, PartialEq, LogicStruct)]
pub struct Line {
    pub index: Bits<5>,
    pub is_column: bool,
}
