//! From Scheme values to Rust data, through serde.

use serde::de::value::{BytesDeserializer, StrDeserializer};
use serde::de::{self, DeserializeSeed, Deserializer, Expected, IntoDeserializer, Visitor};

use super::Error;
use super::inquiry::{Falsehood, Inquiry, is_copy, is_name, resolve};
use crate::library::bytes::Bytes;
use crate::library::paths::Path;
use crate::number;
use crate::value::{Sense, Table, Value, View, mix};

/// How deeply a value may nest. This also ends the reading of one that contains itself.
const DEEPEST: usize = 4096;
/// A longer list is taken for no tuple.
const LONGEST_TUPLE: usize = 12;
/// A table with more keys is taken for no struct.
const MOST_FIELDS: usize = 128;

/// Reads one value.
#[derive(Clone, Copy)]
pub(super) struct Reader<'a> {
    value: &'a Value,
    depth: usize,
    /// Values that stand alike, in tables with the same keys, agree on this.
    place: u32,
    inquiry: &'a Inquiry,
}

impl<'a> Reader<'a> {
    pub(super) fn new(value: &'a Value, inquiry: &'a Inquiry) -> Self {
        Self { value, depth: 0, place: 0, inquiry }
    }

    fn part(self, value: &'a Value) -> Result<Self, Error> {
        if self.depth == DEEPEST {
            return Err(Error::mismatch(format_args!("the value is nested more than {DEEPEST} deep")));
        }
        Ok(Self { value, depth: self.depth + 1, ..self })
    }

    fn mismatch(self, expected: &dyn Expected) -> Error {
        Error::mismatch(format_args!("expected {expected}, found {}", self.value.brief()))
    }

    /// The text of a symbol, a string or a path.
    fn name(self) -> Option<String> {
        match self.value.view() {
            View::Symbol(symbol) => Some(symbol.0.to_string()),
            View::Str(text) => Some(text.text()),
            _ => self.value.as_opaque::<Path>()?.0.to_str().map(String::from),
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
            View::Struct(instance) => instance.head.contents(instance.fields).collect(),
            View::Table(set) if set.is_set => set.keys().collect(),
            _ => self.value.as_opaque::<Bytes>()?.get().iter().map(|&byte| i64::from(byte).into()).collect(),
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
        let shape = entries.iter().fold(0, |shape, (key, _)| shape ^ key.hash_in(Sense::Equal));
        let (probes, probe) = (Vec::new().into_iter(), None);
        let whole = Self { place: if entries.len() <= MOST_FIELDS { shape } else { self.place }, ..self };
        visitor.visit_map(Entries { whole, entries: &entries, read: 0, fields, probes, probe })
    }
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
            View::Bool(false) if is_copy::<V::Value>() => match self.inquiry.falsehood(self.place) {
                Falsehood::False => visitor.visit_bool(false),
                Falsehood::None => visitor.visit_none(),
                Falsehood::Probe(probe) => visitor.visit_bytes(&probe),
            },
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
            View::Table(table) if !table.is_set => self.deserialize_map(visitor),
            _ => match self.name() {
                Some(name) if is_name::<V::Value>() => visitor.visit_str(self.inquiry.variant(&name)),
                Some(text) => visitor.visit_string(text),
                None => self.deserialize_seq(visitor),
            },
        }
    }

    only_from! {
        View::Void => deserialize_unit;
        View::Bool(_) => deserialize_bool;
        View::Char(_) => deserialize_char;
        View::Symbol(_) | View::Str(_) => deserialize_identifier;
        View::Small(_) | View::Big(_) =>
            deserialize_i8 deserialize_i16 deserialize_i32 deserialize_i64 deserialize_i128
            deserialize_u8 deserialize_u16 deserialize_u32 deserialize_u64 deserialize_u128;
    }

    serde::forward_to_deserialize_any!(bytes byte_buf);

    fn deserialize_f32<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        match number::to_f64(self.value) {
            Some(x) if x.is_finite() == (x as f32).is_finite() => visitor.visit_f64(x),
            _ => Err(self.mismatch(&visitor)),
        }
    }

    fn deserialize_str<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        self.deserialize_string(visitor)
    }

    fn deserialize_string<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        let text = self.name().ok_or_else(|| self.mismatch(&visitor))?;
        visitor.visit_string(text)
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
            View::Pair(_) => self.part(&fields.remove(0))?.name(),
            _ => self.name(),
        };
        let name = name.ok_or_else(|| self.mismatch(&visitor))?;
        let name = resolve(&name, variants).into_deserializer();
        visitor.visit_enum(Variant { whole: self, name, fields: &fields })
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
        let place =
            mix(self.whole.place, if self.elements.len() <= LONGEST_TUPLE { index as u64 } else { 0 });
        seed.deserialize(Reader { place, ..self.whole.part(element)? })
            .map(Some)
            .map_err(|error| error.inside(index))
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
    /// The spellings that are still to stand in for the last key, each with its probe.
    probes: std::vec::IntoIter<(String, Vec<u8>)>,
    /// What stands in for the next value.
    probe: Option<Vec<u8>>,
}

impl<'de> de::MapAccess<'de> for Entries<'_> {
    type Error = Error;

    fn next_key_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>, Error> {
        let as_key = |seed: S, name: &str| seed.deserialize(name.into_deserializer()).map(Some);
        if let Some((spelling, probe)) = self.probes.next() {
            self.probe = Some(probe);
            return as_key(seed, &spelling);
        }
        let Some((key, _)) = self.entries.get(self.read) else { return Ok(None) };
        let reader = self.whole.part(key)?;
        if !self.fields.is_empty()
            && let Some(name) = reader.name()
        {
            return as_key(seed, resolve(&name, self.fields));
        }
        let may_be_field = self.entries.len() <= MOST_FIELDS && is_name::<S::Value>();
        match key.as_symbol().filter(|_| may_be_field).map(|name| (name, reader.inquiry.field(name))) {
            None => seed.deserialize(reader).map(Some),
            Some((_, Some(spelling))) => as_key(seed, spelling),
            Some((name, None)) => {
                self.read += 1;
                self.probes = reader.inquiry.field_probes(name).into_iter();
                self.next_key_seed(seed)
            }
        }
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value, Error> {
        if let Some(probe) = self.probe.take() {
            return seed.deserialize(BytesDeserializer::new(&probe));
        }
        let (key, value) = self.entries.get(self.read).ok_or_else(|| Error::mismatch("the map has ended"))?;
        self.read += 1;
        let own = if self.entries.len() <= MOST_FIELDS { key.hash_in(Sense::Equal) } else { 0 };
        let reader = Reader { place: mix(self.whole.place, own.into()), ..self.whole.part(value)? };
        seed.deserialize(reader).map_err(|error| error.inside(key.brief()))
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
