//! What Yosys is told for an ECP5.

use crate::family::registers::{CUT_OUTPUT_REGISTERS, REFUSE_SPLIT_MEMORIES};
use crate::family::{ENGINE_AND_LEAVES, Recipe};
use crate::method::EngineFacts;

/// Yosys gives an adder's operands the pins A and B, which take half a nanosecond longer to reach
/// than C and D. Only the operand that makes the carry needs them, and none if the other is constant.
const USE_QUICK_CARRY_PINS: &str = r#"design -stash mapped
read_verilog <<EOT
(* techmap_celltype = "CCU2C" *)
module quick_pins #(parameter INIT0 = 0, INIT1 = 0, INJECT1_0 = "", INJECT1_1 = "",
    _TECHMAP_CONSTMSK_B0_ = 0, _TECHMAP_CONSTVAL_B0_ = 0, _TECHMAP_CONSTMSK_C0_ = 0, _TECHMAP_CONSTVAL_C0_ = 0,
    _TECHMAP_CONSTMSK_B1_ = 0, _TECHMAP_CONSTVAL_B1_ = 0, _TECHMAP_CONSTMSK_C1_ = 0, _TECHMAP_CONSTVAL_C1_ = 0)
    (input CIN, A0, B0, C0, D0, A1, B1, C1, D1, output S0, S1, COUT);
    wire _TECHMAP_FAIL_ = INIT0 != 16'h96AA || INIT1 != 16'h96AA || !_TECHMAP_CONSTMSK_C0_ || !_TECHMAP_CONSTMSK_C1_;
    localparam LONE0 = _TECHMAP_CONSTMSK_B0_, LONE1 = _TECHMAP_CONSTMSK_B1_;
    function [15:0] contents(input lone, b, c);
        contents = lone ? 16'hF000 ^ {16{b ^ c}} : {8'h5A ^ {8{c}}, 8'hAA};
    endfunction
    CCU2C #(.INIT0(contents(LONE0, _TECHMAP_CONSTVAL_B0_ === 1'b1, _TECHMAP_CONSTVAL_C0_)),
        .INIT1(contents(LONE1, _TECHMAP_CONSTVAL_B1_ === 1'b1, _TECHMAP_CONSTVAL_C1_)),
        .INJECT1_0(INJECT1_0), .INJECT1_1(INJECT1_1))
    _TECHMAP_REPLACE_ (.CIN(CIN), .S0(S0), .S1(S1), .COUT(COUT),
        .A0(LONE0 ? 1'b1 : A0), .B0(1'b1), .C0(LONE0 ? A0 : B0), .D0(D0),
        .A1(LONE1 ? 1'b1 : A1), .B1(1'b1), .C1(LONE1 ? A1 : B1), .D1(D1));
endmodule
EOT
design -stash carries
design -load mapped
techmap -map %carries t:CCU2C
"#;

/// A 36-bit word leaves through both ports, and Yosys ties port A's register enable low. No port
/// reads while it writes, so none needs the slow `READBEFOREWRITE` that Yosys chooses.
const USE_BLOCK_REGISTERS: &str = r#"setparam -set REGMODE_A "OUTREG" -set REGMODE_B "OUTREG" t:DP16KD
setparam -set WRITEMODE_A "NORMAL" -set WRITEMODE_B "NORMAL" t:DP16KD
hilomap -locell tie_low Y
chtype -set tie_high t:DP16KD %x:+DP16KD[OCEA] %x:+tie_low[Y] t:tie_low %i
techmap -map %substitutes t:tie_low t:tie_high
"#;

pub fn recipe(engine: &EngineFacts) -> Recipe {
    // The gateware never uses a word that it read while writing it.
    let whole = "synth_ecp5 -no-rw-check -nowidelut -top board";
    // The design that has them also has its long adders on its slowest paths.
    let carries = if engine.has_small_memories {
        USE_QUICK_CARRY_PINS
    } else {
        ""
    };
    Recipe {
        kept: ENGINE_AND_LEAVES,
        // A short carry chain costs more cells at its ends than it saves. A reset input would
        // tie a flip-flop to the others of its tile, which the placer does not allow for.
        mapping: format!(
            "{CUT_OUTPUT_REGISTERS}{whole} -run :map_ram
techmap t:$alu r:Y_WIDTH<8 %i
{whole} -run map_ram:map_ffram
{REFUSE_SPLIT_MEMORIES}
{whole} -run map_ffram:map_ffs
dffunmap -srst-only
{whole} -run map_ffs:"
        ),
        finishing: format!("{USE_BLOCK_REGISTERS}{carries}"),
    }
}
