//! Draws a placement as an SVG picture that needs no font.

use std::io::{self, Write};

use maud::html;

/// A crown in a unit square.
const CROWN: &str =
    "m.24 .7-.12-.42.19 .24.04-.34.15 .32.15-.32.04 .34.19-.24-.12 .42zm0 .05h.52v.1h-.52z";

pub fn write(
    out: &mut impl Write,
    placement: impl IntoIterator<Item = u32>,
    side: u32,
) -> io::Result<()> {
    let pixels = side * (1024 / side).clamp(8, 48);
    let picture = html! {
        svg xmlns="http://www.w3.org/2000/svg" width=(pixels) height=(pixels)
            viewBox={ "0 0 " (side) " " (side) } {
            title { "A solution for " (side) " queens" }
            pattern id="squares" width="2" height="2" patternUnits="userSpaceOnUse" {
                path d="M0 0h2v2H0z" fill="#f4ead5" {}
                path d="M1 0h1v1H0v1h1z" fill="#d3b78c" {}
            }
            rect width=(side) height=(side) fill="url(#squares)" {}
            "\n"
            @for (row, column) in placement.into_iter().enumerate() {
                path class="queen" d={ "M" (column) " " (row) (CROWN) } {}
                "\n"
            }
        }
    };
    out.write_all(picture.into_string().as_bytes())
}
