//! The Yosys script and the nextpnr options for each family.
//!
//! Both are part of a build's fingerprint: a change here calls for new shipped bitstreams.

use crate::board::{Chip, Family};

/// Yosys never uses the output register of an ECP5's block RAM, without which a read takes
/// 5.8 ns instead of 1. So the gateware's own register is cut out before synthesis...
const CUT_OUTPUT_REGISTERS: &str = r#"design -stash gateware
read_verilog <<EOT
(* techmap_celltype = "$dff" *)
module wire_through #(parameter WIDTH = 1, CLK_POLARITY = 1)
    (input CLK, input [WIDTH-1:0] D, output [WIDTH-1:0] Q);
    assign Q = D;
endmodule
module tie_low (output Y); assign Y = 0; endmodule
module tie_high (output Y); assign Y = 1; endmodule
EOT
design -stash substitutes
design -load gateware
flatten c:output_register
techmap -map %substitutes c:*output_register* t:$dff %i
setattr -set ram_style "block" m:*
"#;

/// ...and the block's is turned on after it. A 36-bit word leaves through both ports, and Yosys
/// ties port A's register enable low.
const USE_BLOCK_REGISTERS: &str = r#"setparam -set REGMODE_A "OUTREG" -set REGMODE_B "OUTREG" t:DP16KD
hilomap -locell tie_low Y
chtype -set tie_high t:DP16KD %x:+DP16KD[OCEA] %x:+tie_low[Y] t:tie_low %i
techmap -map %substitutes t:tie_low t:tie_high
"#;

const RECEIVER_TIMER: &str = "w:*receiver.timer.count*";

/// Turns `top.v` and `board.v` into one flat module, `board`. The caller writes it out.
pub(super) fn synthesis_script(chip: &Chip) -> String {
    // `-no-rw-check`: the gateware never uses a word that it read while writing it.
    let synthesis = match chip.family {
        Family::Ice40 => "synth_ice40 -no-rw-check",
        Family::Ecp5 => "synth_ecp5 -no-rw-check -nowidelut",
        Family::Gowin if chip.device.starts_with("GW2A") => {
            "synth_gowin -no-rw-check -nowidelut -family gw2a"
        }
        Family::Gowin => "synth_gowin -no-rw-check -nowidelut",
        Family::Xilinx7 => "synth_xilinx -flatten",
    };
    let whole = format!("{synthesis} -top board");
    let (steps, after) = match chip.family {
        // A short carry chain costs more cells at its ends than it saves. A reset input would
        // tie a flip-flop to the others of its tile, which the placer does not allow for.
        Family::Ecp5 => (
            format!(
                "{CUT_OUTPUT_REGISTERS}{whole} -run :map_ram
techmap t:$alu r:Y_WIDTH<8 %i
{whole} -run map_ram:map_ffs
dffunmap -srst-only
{whole} -run map_ffs:"
            ),
            USE_BLOCK_REGISTERS,
        ),
        // The receiver's timer has two resets, and a tile only one. Each change between them
        // would break its carry chain, which at some clocks makes it the slowest path by far.
        Family::Ice40 => (
            format!(
                "{whole} -run :map_ffs
select -assert-any {RECEIVER_TIMER}
dffunmap -srst-only {RECEIVER_TIMER} %ci1
{whole} -run map_ffs:"
            ),
            "",
        ),
        _ => (whole, ""),
    };
    // Left flat, the mapper inflates the counting trees, so their leaves stay modules until they
    // are mapped. They are cut for four inputs, which would waste Xilinx's six. The engine stays
    // a module so as to be mapped only once.
    let kept = match chip.family {
        Family::Xilinx7 => "*$engine",
        _ => "*$engine *$lut_*",
    };
    format!(
        "read_verilog -noautowire top.v board.v
hierarchy -top board
proc
setattr -mod -set keep_hierarchy 1 {kept}
{steps}
setattr -mod -unset keep_hierarchy
flatten
{after}opt_clean
"
    )
}

/// What tunes the placer and the router. The chip, files, clock and seed are added to these.
pub(super) fn routing_options(chip: &Chip) -> &'static [&'static str] {
    match chip.family {
        Family::Ice40 | Family::Ecp5 => &["--router", "router1", "--tmg-ripup"],
        Family::Gowin | Family::Xilinx7 => &[],
    }
}

/// Whether `queens_placer` places this chip, between two runs of nextpnr.
pub(super) fn uses_own_placer(chip: &Chip) -> bool {
    chip.family == Family::Ecp5 && queens_placer::knows(&chip.device)
}
