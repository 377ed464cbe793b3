// The synthesised netlist. `clock` is the PLL's output.
module bench (input clock, input receive, output transmit);
    board fpga (.clock(clock), .receive(receive), .transmit(transmit), .led());
endmodule

// Locks late, and only if its dividers turn 25 MHz into the clock that the design claims.
module EHXPLLL #(
    parameter CLKI_DIV = 1, CLKFB_DIV = 1, FEEDBK_PATH = "", CLKOP_ENABLE = "", CLKOP_DIV = 8,
    CLKOP_CPHASE = 0, CLKOP_FPHASE = 0, CLKOS_ENABLE = "", CLKOS_DIV = 8, CLKOS_CPHASE = 0,
    CLKOS_FPHASE = 0
) (
    input CLKI, CLKFB, RST, STDBY, PLLWAKESYNC, ENCLKOP, ENCLKOS,
    input PHASESEL0, PHASESEL1, PHASEDIR, PHASESTEP, PHASELOADREG,
    output CLKOP, CLKOS, LOCK
);
    localparam integer KHZ = $rtoi(25000.0 * CLKFB_DIV * CLKOP_DIV / (CLKI_DIV * CLKOS_DIV) + 0.5);
    reg [8:0] age = 0;
    always @(posedge CLKI) age <= age + !age[8];
    assign CLKOS = CLKI;
    assign LOCK = age[8] && !RST && KHZ == `CLOCK_KHZ;
endmodule

// The block RAM as the gateware uses it: one clock and one width, with either port writing or
// reading. It is harsher than the chip: it starts with noise, and garbles a read that meets a write.
module DP16KD #(
    parameter DATA_WIDTH_A = 18, DATA_WIDTH_B = 18, REGMODE_A = "NOREG", REGMODE_B = "NOREG",
    RESETMODE = "SYNC", ASYNC_RESET_RELEASE = "SYNC", CSDECODE_A = "0b000", CSDECODE_B = "0b000",
    CLKAMUX = "CLKA", CLKBMUX = "CLKB", WRITEMODE_A = "NORMAL", WRITEMODE_B = "NORMAL", GSR = ""
) (
    input CLKA, CEA, OCEA, WEA, RSTA, CSA2, CSA1, CSA0, ADA13, ADA12, ADA11, ADA10, ADA9, ADA8,
        ADA7, ADA6, ADA5, ADA4, ADA3, ADA2, ADA1, ADA0, DIA17, DIA16, DIA15, DIA14, DIA13, DIA12,
        DIA11, DIA10, DIA9, DIA8, DIA7, DIA6, DIA5, DIA4, DIA3, DIA2, DIA1, DIA0,
    output DOA17, DOA16, DOA15, DOA14, DOA13, DOA12, DOA11, DOA10, DOA9, DOA8, DOA7, DOA6, DOA5,
        DOA4, DOA3, DOA2, DOA1, DOA0,
    input CLKB, CEB, OCEB, WEB, RSTB, CSB2, CSB1, CSB0, ADB13, ADB12, ADB11, ADB10, ADB9, ADB8,
        ADB7, ADB6, ADB5, ADB4, ADB3, ADB2, ADB1, ADB0, DIB17, DIB16, DIB15, DIB14, DIB13, DIB12,
        DIB11, DIB10, DIB9, DIB8, DIB7, DIB6, DIB5, DIB4, DIB3, DIB2, DIB1, DIB0,
    output DOB17, DOB16, DOB15, DOB14, DOB13, DOB12, DOB11, DOB10, DOB9, DOB8, DOB7, DOB6, DOB5,
        DOB4, DOB3, DOB2, DOB1, DOB0
);
    wire [13:0] address_a = {ADA13, ADA12, ADA11, ADA10, ADA9, ADA8, ADA7, ADA6, ADA5, ADA4, ADA3,
        ADA2, ADA1, ADA0};
    wire [17:0] in_a = {DIA17, DIA16, DIA15, DIA14, DIA13, DIA12, DIA11, DIA10, DIA9, DIA8, DIA7,
        DIA6, DIA5, DIA4, DIA3, DIA2, DIA1, DIA0};
    wire [13:0] address_b = {ADB13, ADB12, ADB11, ADB10, ADB9, ADB8, ADB7, ADB6, ADB5, ADB4, ADB3,
        ADB2, ADB1, ADB0};
    wire [17:0] in_b = {DIB17, DIB16, DIB15, DIB14, DIB13, DIB12, DIB11, DIB10, DIB9, DIB8, DIB7,
        DIB6, DIB5, DIB4, DIB3, DIB2, DIB1, DIB0};

    // Wider words leave low address bits free, and at 18 and 36 bits those enable the bytes.
    // A word of 36 bits is written by port A and read by port B, over both ports' pins.
    localparam WIDTH = DATA_WIDTH_A;
    localparam SHIFT = WIDTH < 9 ? $clog2(WIDTH) : $clog2(WIDTH) - 1;
    function [35:0] enabled(input [3:0] bytes);
        enabled = WIDTH < 18 ? ~36'b0 : {{9{bytes[3]}}, {9{bytes[2]}}, {9{bytes[1]}}, {9{bytes[0]}}};
    endfunction
    wire [35:0] bits_a = enabled(address_a[3:0]), bits_b = enabled(address_b[3:0]);
    wire [13:0] word_a = address_a >> SHIFT, word_b = address_b >> SHIFT;
    wire writes_a = CEA && WEA && |bits_a[WIDTH - 1:0], writes_b = CEB && WEB && |bits_b[WIDTH - 1:0];
    wire meet = word_a == word_b;

    reg [35:0] words [0:16383], latched_a, latched_b, registered_a, registered_b;
    integer word;
    initial begin
        if (DATA_WIDTH_B != WIDTH) $fatal(1, "the ports differ in width");
        if (REGMODE_A != REGMODE_B) $fatal(1, "only one port is registered");
        if (WRITEMODE_A != "NORMAL" || WRITEMODE_B != "NORMAL") $fatal(1, "a port reads as it writes");
        for (word = 0; word < 16384; word = word + 1) words[word] = {$random, $random};
    end
    always @(posedge CLKA) begin
        if (writes_b && (WIDTH == 36 || writes_a && meet)) $fatal(1, "port B may not write");
        if (REGMODE_B == "OUTREG" && !(OCEA && OCEB)) $fatal(1, "an output register is disabled");
        if (writes_a) words[word_a] <= words[word_a] & ~bits_a | {in_b, in_a} & bits_a;
        if (writes_b) words[word_b] <= words[word_b] & ~bits_b | in_b & bits_b;
        if (CEA && !WEA) latched_a <= RSTA ? 0 : words[word_a] ^ {36{writes_b && meet}};
        if (CEB && !WEB) latched_b <= RSTB ? 0 : words[word_b] ^ {36{writes_a && meet}};
        if (OCEA) registered_a <= RSTA ? 0 : latched_a;
        if (OCEB) registered_b <= RSTB ? 0 : latched_b;
    end

    wire [35:0] out_a = REGMODE_A == "OUTREG" ? registered_a : latched_a;
    wire [35:0] out_b = REGMODE_B == "OUTREG" ? registered_b : latched_b;
    assign {DOA17, DOA16, DOA15, DOA14, DOA13, DOA12, DOA11, DOA10, DOA9, DOA8, DOA7, DOA6, DOA5,
        DOA4, DOA3, DOA2, DOA1, DOA0} = WIDTH == 36 ? out_b[17:0] : out_a[17:0];
    assign {DOB17, DOB16, DOB15, DOB14, DOB13, DOB12, DOB11, DOB10, DOB9, DOB8, DOB7, DOB6, DOB5,
        DOB4, DOB3, DOB2, DOB1, DOB0} = WIDTH == 36 ? out_b[35:18] : out_b[17:0];
endmodule
