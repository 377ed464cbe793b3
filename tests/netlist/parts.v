// A small stand-in for the gateware, with each kind of part that either design has on an ECP5.
// It computes nothing of use. Its memories are named as the synthesis script expects.

module top (input wire clock, reset, receive, output reg transmit, led);
    reg [35:0] noise = 0;
    reg [15:0] count = 0;
    wire [35:0] wide;
    wire [15:0] deep;
    wire [6:0] narrow;
    wire [11:0] shallow;
    reg [11:0] held = 0;

    memory #(9, 36) stack (clock, noise[0], count[8:0], noise, noise[9:1], wide);
    memory #(12, 16) table_ (clock, noise[1], count[11:0], wide[15:0], noise[13:2], deep);
    memory #(9, 7) queue (clock, noise[2], noise[8:0], deep[6:0], count[9:1], narrow);
    small_words fifo (clock, noise[3], count[3:0], deep[15:4], noise[7:4], shallow);

    always @(posedge clock) begin
        noise <= {noise[34:0], receive ^ reset} ^ wide;
        count <= count + deep;
        held <= shallow;
        transmit <= ^held;
        led <= ^narrow;
    end
endmodule

module memory #(parameter ADDRESS = 1, WIDTH = 1) (
    input wire clock, write, input wire [ADDRESS-1:0] write_address, input wire [WIDTH-1:0] data,
    input wire [ADDRESS-1:0] read_address, output wire [WIDTH-1:0] word
);
    reg [WIDTH-1:0] words [0:(1 << ADDRESS) - 1], latched;
    always @(posedge clock) if (write) words[write_address] <= data;
    always @(posedge clock) latched <= words[read_address];
    register #(WIDTH) output_register (clock, latched, word);
endmodule

module register #(parameter WIDTH = 1) (
    input wire clock, input wire [WIDTH-1:0] d, output reg [WIDTH-1:0] q
);
    always @(posedge clock) q <= d;
endmodule

module small_words (
    input wire clock, write, input wire [3:0] write_address, input wire [11:0] data,
    input wire [3:0] read_address, output wire [11:0] word
);
    reg [11:0] words [0:15];
    always @(posedge clock) if (write) words[write_address] <= data;
    assign word = words[read_address];
endmodule
