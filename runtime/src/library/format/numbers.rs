//! `~r`: a rational number in positional or exponential notation. A tie is rounded away from zero.
//! Racket scales the fraction of a positional float as a float, so 0.175 counts as a tie.

use num_bigint::{BigInt, BigUint};
use num_traits::{FromPrimitive, ToPrimitive};

use super::Padding;
use crate::library::strings::allowed_length;
use crate::number::{Fraction, Number};
use crate::primitive::{Argument, arguments, primitives};
use crate::procedure;
use crate::raise::Result;
use crate::value::{Str, Value};

/// The most digits that may be asked for after the point.
const MOST_DIGITS: usize = 100_000;

/// A rational number, taken apart.
struct Rational {
    negative: bool,
    numerator: BigUint,
    denominator: BigUint,
    /// The magnitude, if the number is a float.
    float: Option<f64>,
}

#[derive(Clone, Copy)]
struct Base {
    radix: u32,
    upper_case: bool,
}

/// How many digits follow the point: at most so many, or exactly.
#[derive(Clone, Copy)]
struct Precision {
    digits: usize,
    exact: bool,
}

/// What stands before and after a positive number, zero and a negative number.
struct Signs([[String; 2]; 3]);

enum Notation {
    Positional,
    Exponential,
}

/// The sizes of the groups of digits. The last is that of the rightmost, and the first repeats.
struct Groups(Vec<usize>);

/// `#f`, the string that stands before the exponent, or a procedure that formats it.
struct ExponentStyle<'a>(&'a Value);

impl<'a> Argument<'a> for ExponentStyle<'a> {
    const EXPECTED: &'static str = "(or/c #f string? procedure?)";
    const CALLED: bool = true;

    fn read(value: &'a Value) -> Option<Self> {
        (!value.is_true() || value.get::<Str>().is_some() || value.as_procedure().is_some())
            .then_some(Self(value))
    }
}

/// The second element, if `value` is a list of the symbol `tag` and one more.
fn tagged<'a>(value: &'a Value, tag: &str) -> Option<&'a Value> {
    match Vec::from_iter(value.as_list()?)[..] {
        [first, second] if first.as_symbol() == Some(tag) => Some(second),
        _ => None,
    }
}

fn indicator(value: &Value) -> Option<[String; 2]> {
    match value.as_list() {
        Some(list) => list.into_iter().map(String::read).collect::<Option<Vec<_>>>()?.try_into().ok(),
        None => Some([String::read(value)?, String::new()]),
    }
}

arguments! {
    Rational: "rational?" => |value| {
        let Fraction { numer, denom } = Number::of(value)?.to_fraction().ok()?;
        let (numerator, denominator) = (numer.into_owned(), denom.into_owned());
        let negative = numerator < BigInt::ZERO || value.as_float().is_some_and(f64::is_sign_negative);
        let (numerator, denominator) = (numerator.into_parts().1, denominator.into_parts().1);
        Some(Rational { negative, numerator, denominator, float: value.as_float().map(f64::abs) })
    };
    Base: "(or/c (integer-in 2 36) (list/c 'up (integer-in 2 36)))" => |value| {
        let upper = tagged(value, "up");
        let radix = upper.unwrap_or(value).as_small().filter(|radix| (2..=36).contains(radix))?;
        Some(Base { radix: radix as u32, upper_case: upper.is_some() })
    };
    Precision: "(or/c (integer-in 0 100000) (list/c '= (integer-in 0 100000)))" => |value| {
        let exact = tagged(value, "=");
        let digits = usize::read(exact.unwrap_or(value)).filter(|&digits| digits <= MOST_DIGITS)?;
        Some(Precision { digits, exact: exact.is_some() })
    };
    Signs: "(or/c #f '+ '++ 'parens (list/c indicator indicator indicator))" => |value| {
        let named = match value.as_symbol() {
            None if !value.is_true() => [["", ""], ["", ""], ["-", ""]],
            Some("+") => [["+", ""], ["", ""], ["-", ""]],
            Some("++") => [["+", ""], ["+", ""], ["-", ""]],
            Some("parens") => [["", ""], ["", ""], ["(", ")"]],
            _ => return value.elements().map(indicator).collect::<Option<Vec<_>>>()?.try_into().ok().map(Signs),
        };
        Some(Signs(named.map(|sides| sides.map(String::from))))
    };
    Notation: "(or/c 'positional 'exponential)" => |value| match value.as_symbol()? {
        "positional" => Some(Notation::Positional),
        "exponential" => Some(Notation::Exponential),
        _ => None,
    };
    Groups: "(non-empty-listof exact-positive-integer?)" => |value| {
        let sizes = value.elements().map(|size| usize::read(size).filter(|&size| size > 0));
        sizes.collect::<Option<Vec<_>>>().filter(|sizes| !sizes.is_empty()).map(Groups)
    };
}

impl Rational {
    /// The magnitude times `radix` to the `power`, as a numerator and a denominator.
    fn scaled(&self, radix: u32, power: i64) -> (BigUint, BigUint) {
        let scale = BigUint::from(radix).pow(power.unsigned_abs() as u32);
        match power {
            0.. => (&self.numerator * scale, self.denominator.clone()),
            _ => (self.numerator.clone(), &self.denominator * scale),
        }
    }

    /// The integer nearest to the magnitude times `radix` to the `power`.
    fn rounded(&self, radix: u32, power: i64) -> BigUint {
        let (numerator, denominator) = self.scaled(radix, power);
        (numerator * 2_u8 + &denominator) / (denominator * 2_u8)
    }

    /// The same, by the arithmetic of floats, if the number is one and they reach that far.
    fn rounded_as_float(&self, radix: u32, places: usize) -> Option<BigUint> {
        let (x, scale) = (self.float?, BigUint::from(radix).pow(places as u32));
        let scaled = x.fract() * scale.to_f64()?;
        let fraction = BigUint::from_f64(if scaled.fract() == 0.0 { scaled } else { scaled + 0.5 })?;
        Some(BigUint::from_f64(x)? * &scale + fraction.min(scale))
    }

    /// The exponent that leaves one digit before the point, once the number is rounded.
    fn exponent(&self, base: Base, precision: Precision) -> i64 {
        if self.numerator == BigUint::ZERO {
            return 0;
        }
        let length = |n: &BigUint| n.to_str_radix(base.radix).len() as i64;
        let estimate = length(&self.numerator) - length(&self.denominator);
        let (numerator, denominator) = self.scaled(base.radix, -estimate);
        let exponent = estimate - i64::from(numerator < denominator);
        let carried = base.digits(&self.rounded(base.radix, precision.digits as i64 - exponent)).len()
            > precision.digits + 1;
        exponent + i64::from(carried)
    }
}

impl Base {
    fn digits(self, n: &BigUint) -> String {
        let digits = n.to_str_radix(self.radix);
        if self.upper_case { digits.to_ascii_uppercase() } else { digits }
    }
}

impl Groups {
    fn separate(&self, mut digits: &str, separator: &str) -> String {
        let mut groups = Vec::new();
        let mut sizes = self.0.iter().rev().chain(std::iter::repeat(&self.0[0]));
        while let Some(size) = sizes.next().filter(|_| !digits.is_empty()) {
            let (before, group) = digits.split_at(digits.len().saturating_sub(*size));
            groups.push(group);
            digits = before;
        }
        groups.reverse();
        groups.join(separator)
    }
}

impl ExponentStyle<'_> {
    fn format(&self, exponent: i64, base: Base) -> Result<String> {
        if self.0.as_procedure().is_some() {
            return String::expect(&procedure::call(self.0, &[&exponent.into()])?);
        }
        let default = || if base.radix == 10 { "e".into() } else { format!("*{}^", base.radix) };
        Ok(format!("{}{exponent:+03}", String::read(self.0).unwrap_or_else(default)))
    }
}

primitives!(
    /// What `~r` returns, given each of its keyword arguments.
    #[scheme("#%~r", Makes(Strings))]
    #[expect(clippy::too_many_arguments, reason = "there is one for each keyword of `~r`")]
    fn format_rational(
        number: Rational,
        signs: Signs,
        base: Base,
        precision: Precision,
        notation: Notation,
        exponent_style: ExponentStyle,
        min_width: usize,
        padding: Padding,
        groups: Groups,
        group_separator: String,
        point: String,
    ) -> Result<String> {
        let exponent = matches!(notation, Notation::Exponential).then(|| number.exponent(base, precision));
        let as_float = exponent.is_none().then(|| number.rounded_as_float(base.radix, precision.digits));
        let exactly = || number.rounded(base.radix, precision.digits as i64 - exponent.unwrap_or(0));
        let digits = base.digits(&as_float.flatten().unwrap_or_else(exactly));
        let digits = "0".repeat((precision.digits + 1).saturating_sub(digits.len())) + &digits;
        let (whole, fraction) = digits.split_at(digits.len() - precision.digits);
        let fraction = if precision.exact { fraction } else { fraction.trim_end_matches('0') };

        let mut text = groups.separate(whole, &group_separator);
        if precision.exact || !fraction.is_empty() {
            text.extend([&point, fraction]);
        }
        text.extend(exponent.map(|exponent| exponent_style.format(exponent, base)).transpose()?);
        let padding = String::from_iter(
            padding.before(allowed_length(min_width)?.saturating_sub(text.chars().count())),
        );
        let [before, after] =
            &signs.0[if number.negative { 2 } else { usize::from(number.numerator == BigUint::ZERO) }];
        Ok(format!("{before}{padding}{text}{after}"))
    }
);
