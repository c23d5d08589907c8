//! Numbers as text, in Racket's notation.

use num_bigint::BigInt;
use num_traits::{One, Zero};

use super::Number::{self, Big, Float, Ratio, Small};
use super::{Fraction, to_f64};
use crate::value::Value;

/// The largest exponent that an exact literal such as `#e1e400` may have.
const MAX_EXPONENT: u64 = 100_000;

/// The digits of `number`, which are empty if it is no number. `radix` is from 2 to 36; a float is
/// always written in decimal.
pub fn to_string(number: &Value, radix: u32) -> String {
    match Number::of(number) {
        Some(Small(n)) if radix == 10 => n.to_string(),
        Some(Small(n)) => BigInt::from(n).to_str_radix(radix),
        Some(Big(n)) => n.to_str_radix(radix),
        Some(Ratio(q)) => format!("{}/{}", q.numer().to_str_radix(radix), q.denom().to_str_radix(radix)),
        Some(Float(x)) => float_to_string(x),
        None => String::new(),
    }
}

/// The fewest digits that read back as `x`. They get an exponent if they would need much padding.
fn float_to_string(x: f64) -> String {
    if !x.is_finite() {
        return if x.is_nan() { "+nan.0".into() } else { format!("{x:+}.0") };
    }
    if (1e-4..1e14).contains(&x.abs()) {
        return format!("{x:?}");
    }
    let scientific = format!("{x:e}");
    let (mantissa, exponent) = scientific.split_once('e').expect("`{:e}` writes an exponent");
    let exponent: i64 = exponent.parse().expect("`{:e}` writes its exponent in decimal");
    let padding = exponent + 1 - mantissa.bytes().filter(u8::is_ascii_digit).count() as i64;
    if exponent < -4 || exponent >= 14 && padding > 3 {
        format!("{mantissa}e{exponent:+}")
    } else if padding >= 0 {
        format!("{x}.0")
    } else {
        x.to_string()
    }
}

/// The real number that `text` spells, if any. `radix` is from 2 to 16, and holds unless the text
/// has a prefix such as `#x`.
pub fn parse(text: &str, radix: u32) -> Option<Value> {
    let is_digit = |c: char| c.is_digit(radix);
    if !text.starts_with(|c| is_digit(c) || matches!(c, '+' | '-' | '.' | '#')) {
        return None;
    } else if let Ok(n) = i64::from_str_radix(text, radix) {
        return Some(n.into());
    }
    // What else Rust takes for a float is an integer, or ends in a letter, as `+inf` does.
    let is_decimal =
        radix == 10 && text.ends_with(is_digit) && text.bytes().any(|c| matches!(c, b'.' | b'e'));
    is_decimal.then(|| text.parse().ok().map(Value::float)).flatten().or_else(|| parse_any(text, radix))
}

fn parse_any(text: &str, radix: u32) -> Option<Value> {
    let text = text.to_ascii_lowercase();
    let (mut body, mut stated_radix, mut exact) = (text.as_str(), None, None);
    while let [b'#', letter, ..] = body.as_bytes() {
        let repeated = match letter {
            b'e' | b'i' => exact.replace(*letter == b'e').is_some(),
            b'b' => stated_radix.replace(2).is_some(),
            b'o' => stated_radix.replace(8).is_some(),
            b'd' => stated_radix.replace(10).is_some(),
            b'x' => stated_radix.replace(16).is_some(),
            _ => return None,
        };
        body = body.get(2..).filter(|_| !repeated)?;
    }
    let (negative, unsigned) = split_sign(body);
    let magnitude = match unsigned {
        "inf.0" | "inf.f" | "nan.0" | "nan.f" if unsigned == body || exact == Some(true) => return None,
        "inf.0" | "inf.f" => f64::INFINITY.into(),
        "nan.0" | "nan.f" => f64::NAN.into(),
        _ => Literal::scan(unsigned, stated_radix.unwrap_or(radix))?.value(exact)?,
    };
    if negative { super::negate(&magnitude).ok() } else { Some(magnitude) }
}

fn split_sign(text: &str) -> (bool, &str) {
    (text.starts_with('-'), text.strip_prefix(['+', '-']).unwrap_or(text))
}

/// An unsigned number: `numer / denom * radix ^ exponent`.
struct Literal {
    numer: BigInt,
    denom: BigInt,
    radix: u32,
    exponent: i64,
    /// Whether it is written without a point, an exponent or `#` for an unknown digit.
    looks_exact: bool,
}

impl Literal {
    fn scan(text: &str, radix: u32) -> Option<Self> {
        let is_marker = |c: char| "edfsl".contains(c) && !c.is_digit(radix);
        let (mantissa, mut exponent) = match text.split_once(is_marker) {
            Some((mantissa, exponent)) => (mantissa, scan_exponent(exponent, radix)?),
            None => (text, 0),
        };
        let (numer, denom) = if let Some((numer, denom)) = mantissa.split_once('/') {
            (scan_digits(numer, radix)?, scan_digits(denom, radix)?)
        } else {
            let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
            exponent -= fraction.len() as i64;
            (scan_digits(&[whole, fraction].concat(), radix)?, BigInt::one())
        };
        let looks_exact = mantissa == text && !text.contains(['.', '#']);
        Some(Self { numer, denom, radix, exponent, looks_exact })
    }

    fn value(self, exact: Option<bool>) -> Option<Value> {
        if exact.unwrap_or(self.looks_exact) {
            let is_defined = !self.denom.is_zero() && self.exponent.unsigned_abs() <= MAX_EXPONENT;
            return is_defined.then(|| self.exact_value());
        }
        let x = if self.denom.is_zero() {
            Big(&self.numer).to_f64() / 0.0
        } else if self.radix == 10 && self.denom.is_one() {
            format!("{}e{}", self.numer, self.exponent).parse().ok()?
        } else {
            // Past this exponent, the result is zero or infinite whatever the digits are.
            let bound = (self.numer.bits() + self.denom.bits()) as i64 + 2 * i64::from(f64::MAX_EXP);
            to_f64(&Self { exponent: self.exponent.clamp(-bound, bound), ..self }.exact_value())?
        };
        Some(x.into())
    }

    fn exact_value(self) -> Value {
        let scale = BigInt::from(self.radix).pow(self.exponent.unsigned_abs() as u32);
        if self.exponent < 0 {
            Fraction::reduce(self.numer, self.denom * scale).into()
        } else {
            Fraction::reduce(self.numer * scale, self.denom).into()
        }
    }
}

/// At least one digit, then any number of `#`, which count as zeros.
fn scan_digits(text: &str, radix: u32) -> Option<BigInt> {
    let known = text.trim_end_matches('#');
    if known.is_empty() || !known.chars().all(|c| c.is_digit(radix)) {
        return None;
    }
    BigInt::parse_bytes(text.replace('#', "0").as_bytes(), radix)
}

/// A signed exponent. An absurd one is cut down to one that is merely too large.
fn scan_exponent(text: &str, radix: u32) -> Option<i64> {
    let (negative, digits) = split_sign(text);
    let magnitude = scan_digits(digits, radix).filter(|_| !digits.contains('#'))?;
    let magnitude = i64::from(i32::try_from(magnitude).unwrap_or(i32::MAX));
    Some(if negative { -magnitude } else { magnitude })
}
