//! Numbers as programs print them, and as spreadsheets save them.

use anyhow::{Result, anyhow, ensure};

fn shown(field: &str) -> String {
    format!("{:?}", field.chars().take(24).collect::<String>())
}

/// A whole number, perhaps with the decimals or the exponent of a spreadsheet.
fn whole(field: &str) -> Option<u32> {
    let number: f64 = field.replace(',', ".").parse().ok()?;
    Some(number as u32).filter(|&whole| f64::from(whole) == number)
}

fn strip_prefix<'a>(field: &'a str, prefix: &str) -> Option<&'a str> {
    let (start, rest) = field.split_at_checked(prefix.len())?;
    start.eq_ignore_ascii_case(prefix).then_some(rest)
}

/// A board's side, or a place on it.
pub(super) fn small(name: &str, field: &str) -> Result<u8> {
    ensure!(!field.is_empty(), "{name} is missing");
    let number = field.parse().ok().or_else(|| whole(field)?.try_into().ok());
    number.ok_or_else(|| {
        anyhow!(
            "{name} is {}, not a whole number from 0 to 32",
            shown(field)
        )
    })
}

/// 11.000 is eleven in one country, and eleven thousand in the next.
fn refuse_grouping(name: &str, field: &str) -> Result<()> {
    let is_grouped = field
        .rsplit_once([',', '.'])
        .is_some_and(|(before, after)| {
            before.len() <= 3 && after.len() == 3 && after.bytes().all(|byte| byte.is_ascii_digit())
        });
    ensure!(
        !is_grouped,
        "{name} is {}; write it without a separator between the thousands",
        shown(field)
    );
    Ok(())
}

/// A number of solutions, to the last digit. With an exponent, it may have been rounded.
pub(super) fn count(name: &str, field: &str) -> Result<u64> {
    ensure!(!field.is_empty(), "{name} is missing");
    refuse_grouping(name, field)?;
    let (digits, decimals) = field.split_once([',', '.']).unwrap_or((field, ""));
    let is_whole = decimals.bytes().all(|digit| digit == b'0');
    digits.parse().ok().filter(|_| is_whole).ok_or_else(|| {
        anyhow!(
            "{name} is {}, not a whole number in plain digits; a spreadsheet must keep that column \
             as text",
            shown(field)
        )
    })
}

/// A mask in decimal, or with `0x` or `0b` before it.
pub(super) fn mask(name: &str, field: &str) -> Result<u64> {
    ensure!(!field.is_empty(), "{name} is missing");
    refuse_grouping(name, field)?;
    let number = match (strip_prefix(field, "0x"), strip_prefix(field, "0b")) {
        (Some(digits), _) => u64::from_str_radix(digits, 16).ok(),
        (_, Some(digits)) => u64::from_str_radix(digits, 2).ok(),
        _ => field.parse().ok().or_else(|| whole(field).map(u64::from)),
    };
    number.ok_or_else(|| {
        anyhow!(
            "{name} is {}, not a mask: a whole number from 0",
            shown(field)
        )
    })
}

pub(super) fn hexadecimal(name: &str, field: &str) -> Result<u64> {
    ensure!(!field.is_empty(), "{name} is missing");
    let digits = strip_prefix(field, "0x").unwrap_or(field);
    u64::from_str_radix(digits, 16).map_err(|_| {
        anyhow!(
            "{name} is {}, not a hexadecimal number; a spreadsheet must keep that column as text",
            shown(field)
        )
    })
}
