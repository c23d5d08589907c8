//! From Scheme values to Rust data, through serde.

use serde::de::value::StrDeserializer;
use serde::de::{self, DeserializeSeed, Deserializer, Expected, IntoDeserializer, Visitor};

use super::Error;
use crate::number;
use crate::value::{Boxed, Table, Value, View};

/// How deeply a value may nest. This also ends the reading of one that contains itself.
const DEEPEST: usize = 4096;

/// Reads one value.
#[derive(Clone, Copy)]
pub(super) struct Reader<'a> {
    value: &'a Value,
    depth: usize,
}

impl<'a> Reader<'a> {
    pub(super) fn new(value: &'a Value) -> Self {
        Self { value, depth: 0 }
    }

    fn part(self, value: &Value) -> Result<Reader<'_>, Error> {
        if self.depth == DEEPEST {
            return Err(Error::mismatch(format_args!("the value is nested more than {DEEPEST} deep")));
        }
        Ok(Reader { value, depth: self.depth + 1 })
    }

    fn mismatch(self, expected: &dyn Expected) -> Error {
        Error::mismatch(format_args!("expected {expected}, found {}", self.value.brief()))
    }

    /// The text of a symbol or a string.
    fn name(self) -> Option<String> {
        match self.value.view() {
            View::Symbol(symbol) => Some(symbol.0.to_string()),
            View::Str(text) => Some(text.text()),
            _ => None,
        }
    }

    /// The parts of whatever has them in a row. The tail of an improper list counts as its last.
    fn elements(self) -> Option<Vec<Value>> {
        Some(match self.value.view() {
            View::Null | View::Pair(_) => {
                let mut walk = self.value.elements();
                let mut elements: Vec<_> = walk.by_ref().cloned().collect();
                elements.extend(Some(walk.rest()).filter(|tail| !tail.is_null()).cloned());
                elements
            }
            View::Vector(vector) => vector.iter().collect(),
            View::Values(results) => results.fields.to_vec(),
            View::Struct(instance) => {
                let field = |(field, &mutable): (&Value, &bool)| match field.get::<Boxed>() {
                    Some(cell) if mutable => cell.slot.get(),
                    _ => field.clone(),
                };
                instance.fields.iter().zip(&instance.head.mutable).map(field).collect()
            }
            View::Table(set) if set.is_set => set.keys().collect(),
            _ => return None,
        })
    }

    /// The entries of a hash table or an association list.
    fn entries(self) -> Option<Vec<(Value, Value)>> {
        if let Some(table) = self.value.get::<Table>().filter(|table| !table.is_set) {
            return Some(table.entries());
        }
        let entry = |element: &Value| element.as_pair().map(|pair| (pair.car.clone(), pair.cdr.clone()));
        self.value.as_list()?.into_iter().map(entry).collect()
    }

    fn visit_elements<'de, V: Visitor<'de>>(self, elements: &[Value], visitor: V) -> Result<V::Value, Error> {
        let mut access = Elements { whole: self, elements, read: 0 };
        let result = visitor.visit_seq(&mut access)?;
        if access.read < elements.len() {
            return Err(self.mismatch(&format!("{} elements", access.read).as_str()));
        }
        Ok(result)
    }

    fn visit_entries<'de, V: Visitor<'de>>(
        self,
        fields: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Error> {
        let entries = self.entries().ok_or_else(|| self.mismatch(&visitor))?;
        visitor.visit_map(Entries { whole: self, entries: &entries, read: 0, fields })
    }
}

/// The Rust name that a Scheme name stands for: itself, or else the one that differs from it only in
/// case, `-` and `_`.
fn resolve<'a>(name: &'a str, known: &[&'a str]) -> StrDeserializer<'a, Error> {
    let letters = |name: &'a str| name.chars().filter(|c| !"-_".contains(*c)).flat_map(char::to_lowercase);
    let alike = known.iter().find(|&&rust| !known.contains(&name) && letters(rust).eq(letters(name)));
    alike.map_or(name, |rust| rust).into_deserializer()
}

/// Defines the methods for types that are read from the values that match a pattern.
macro_rules! only_from {
    ($($pattern:pat => $($method:ident)*;)*) => {$($(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
            match self.value.view() {
                $pattern => self.deserialize_any(visitor),
                _ => Err(self.mismatch(&visitor)),
            }
        }
    )*)*};
}

impl<'de> Deserializer<'de> for Reader<'_> {
    type Error = Error;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        match self.value.view() {
            View::Void => visitor.visit_unit(),
            View::Bool(truth) => visitor.visit_bool(truth),
            View::Char(c) => visitor.visit_char(c),
            View::Small(n) => visitor.visit_i64(n),
            View::Big(n) => {
                match (i64::try_from(n), u64::try_from(n), i128::try_from(n), u128::try_from(n)) {
                    (Ok(n), ..) => visitor.visit_i64(n),
                    (_, Ok(n), ..) => visitor.visit_u64(n),
                    (.., Ok(n), _) => visitor.visit_i128(n),
                    (.., Ok(n)) => visitor.visit_u128(n),
                    _ => Err(self.mismatch(&visitor)),
                }
            }
            View::Float(_) | View::Ratio(_) => self.deserialize_f64(visitor),
            View::Symbol(symbol) => visitor.visit_str(&symbol.0),
            View::Str(text) => visitor.visit_string(text.text()),
            View::Table(table) if !table.is_set => self.deserialize_map(visitor),
            _ => self.deserialize_seq(visitor),
        }
    }

    only_from! {
        View::Void => deserialize_unit;
        View::Bool(_) => deserialize_bool;
        View::Char(_) => deserialize_char;
        View::Symbol(_) | View::Str(_) => deserialize_str deserialize_string deserialize_identifier;
        View::Small(_) | View::Big(_) =>
            deserialize_i8 deserialize_i16 deserialize_i32 deserialize_i64 deserialize_i128
            deserialize_u8 deserialize_u16 deserialize_u32 deserialize_u64 deserialize_u128;
    }

    serde::forward_to_deserialize_any!(bytes byte_buf);

    fn deserialize_f32<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        self.deserialize_f64(visitor)
    }

    fn deserialize_f64<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        let x = number::to_f64(self.value).ok_or_else(|| self.mismatch(&visitor))?;
        visitor.visit_f64(x)
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        if self.value.is_true() { visitor.visit_some(self.part(self.value)?) } else { visitor.visit_none() }
    }

    fn deserialize_unit_struct<V: Visitor<'de>>(self, _: &str, visitor: V) -> Result<V::Value, Error> {
        self.deserialize_unit(visitor)
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(self, _: &str, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_newtype_struct(self.part(self.value)?)
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        let elements = self.elements().ok_or_else(|| self.mismatch(&visitor))?;
        self.visit_elements(&elements, visitor)
    }

    fn deserialize_tuple<V: Visitor<'de>>(self, _: usize, visitor: V) -> Result<V::Value, Error> {
        self.deserialize_seq(visitor)
    }

    fn deserialize_tuple_struct<V: Visitor<'de>>(
        self,
        _: &str,
        _: usize,
        visitor: V,
    ) -> Result<V::Value, Error> {
        self.deserialize_seq(visitor)
    }

    fn deserialize_map<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        self.visit_entries(&[], visitor)
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _: &str,
        fields: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Error> {
        match self.elements() {
            Some(elements) => self.visit_elements(&elements, visitor),
            None => self.visit_entries(fields, visitor),
        }
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &str,
        variants: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Error> {
        let mut fields = self.elements().unwrap_or_default();
        let name = match self.value.view() {
            View::Struct(instance) => Some(instance.head.name.to_string()),
            View::Pair(_) => Reader::new(&fields.remove(0)).name(),
            _ => self.name(),
        };
        let name = name.ok_or_else(|| self.mismatch(&visitor))?;
        visitor.visit_enum(Variant { whole: self, name: resolve(&name, variants), fields: &fields })
    }

    fn deserialize_ignored_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_unit()
    }
}

struct Elements<'a> {
    whole: Reader<'a>,
    elements: &'a [Value],
    read: usize,
}

impl<'de> de::SeqAccess<'de> for Elements<'_> {
    type Error = Error;

    fn next_element_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>, Error> {
        let index = self.read;
        let Some(element) = self.elements.get(index) else { return Ok(None) };
        self.read += 1;
        seed.deserialize(self.whole.part(element)?).map(Some).map_err(|error| error.inside(index))
    }

    fn size_hint(&self) -> Option<usize> {
        Some(self.elements.len() - self.read)
    }
}

struct Entries<'a> {
    whole: Reader<'a>,
    entries: &'a [(Value, Value)],
    read: usize,
    /// The names of the fields, if this is to be a struct.
    fields: &'static [&'static str],
}

impl<'de> de::MapAccess<'de> for Entries<'_> {
    type Error = Error;

    fn next_key_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>, Error> {
        let Some((key, _)) = self.entries.get(self.read) else { return Ok(None) };
        let key = self.whole.part(key)?;
        match key.name().filter(|_| !self.fields.is_empty()) {
            Some(name) => seed.deserialize(resolve(&name, self.fields)).map(Some),
            None => seed.deserialize(key).map(Some),
        }
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value, Error> {
        let (key, value) = self.entries.get(self.read).ok_or_else(|| Error::mismatch("the map has ended"))?;
        self.read += 1;
        seed.deserialize(self.whole.part(value)?).map_err(|error| error.inside(key.brief()))
    }
}

struct Variant<'a> {
    whole: Reader<'a>,
    name: StrDeserializer<'a, Error>,
    fields: &'a [Value],
}

impl<'de> de::EnumAccess<'de> for Variant<'_> {
    type Error = Error;
    type Variant = Self;

    fn variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<(S::Value, Self), Error> {
        Ok((seed.deserialize(self.name)?, self))
    }
}

impl<'de> de::VariantAccess<'de> for Variant<'_> {
    type Error = Error;

    fn unit_variant(self) -> Result<(), Error> {
        if self.fields.is_empty() { Ok(()) } else { Err(self.whole.mismatch(&"a variant with no fields")) }
    }

    fn newtype_variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<S::Value, Error> {
        let [field] = self.fields else { return Err(self.whole.mismatch(&"a variant with one field")) };
        seed.deserialize(self.whole.part(field)?)
    }

    fn tuple_variant<V: Visitor<'de>>(self, _: usize, visitor: V) -> Result<V::Value, Error> {
        self.whole.visit_elements(self.fields, visitor)
    }

    fn struct_variant<V: Visitor<'de>>(self, _: &[&str], visitor: V) -> Result<V::Value, Error> {
        self.whole.visit_elements(self.fields, visitor)
    }
}
