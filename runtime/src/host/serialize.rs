//! From Rust data to Scheme values, through serde.

use num_bigint::BigInt;
use serde::ser::{self, Serialize, Serializer};

use super::Error;
use crate::value::{Equivalence, Str, Table, Value};

/// The name under which a [`Symbol`](super::Symbol) serializes itself.
pub(super) const SYMBOL: &str = "$ranked_runtime::Symbol";

type Written = Result<Value, Error>;

/// Writes one value.
pub(super) struct Writer;

/// Collects the elements of a list.
pub(super) struct ListWriter(Vec<Value>);

/// Collects the name and the fields of a variant.
pub(super) struct VariantWriter {
    parts: ListWriter,
    /// A field that has been left out.
    skipped: Option<&'static str>,
}

/// Collects the entries of a hash table.
pub(super) struct TableWriter(Vec<(Value, Value)>);

macro_rules! scalars {
    ($($method:ident($type:ty => $wide:ty))*) => {$(
        fn $method(self, scalar: $type) -> Written {
            Ok(<$wide>::from(scalar).into())
        }
    )*};
}

impl Serializer for Writer {
    type Ok = Value;
    type Error = Error;
    type SerializeSeq = ListWriter;
    type SerializeTuple = ListWriter;
    type SerializeTupleStruct = ListWriter;
    type SerializeTupleVariant = ListWriter;
    type SerializeStructVariant = VariantWriter;
    type SerializeMap = TableWriter;
    type SerializeStruct = TableWriter;

    scalars! {
        serialize_bool(bool => Value) serialize_char(char => Value) serialize_str(&str => Value)
        serialize_i8(i8 => i64) serialize_i16(i16 => i64) serialize_i32(i32 => i64) serialize_i64(i64 => Value)
        serialize_u8(u8 => i64) serialize_u16(u16 => i64) serialize_u32(u32 => i64) serialize_u64(u64 => Value)
        serialize_i128(i128 => BigInt) serialize_u128(u128 => BigInt)
        serialize_f64(f64 => Value)
    }

    /// The float that is written with the same digits, so that `0.1f32` is a model's `0.1`.
    fn serialize_f32(self, x: f32) -> Written {
        let alike = format!("{x:e}").parse::<f64>().ok().filter(|&wide| wide as f32 == x);
        Ok(alike.unwrap_or(x.into()).into())
    }

    fn serialize_bytes(self, bytes: &[u8]) -> Written {
        self.collect_seq(bytes)
    }

    fn serialize_none(self) -> Written {
        Ok(Value::FALSE)
    }

    fn serialize_some<T: Serialize + ?Sized>(self, content: &T) -> Written {
        content.serialize(self)
    }

    fn serialize_unit(self) -> Written {
        Ok(Value::VOID)
    }

    fn serialize_unit_struct(self, _: &str) -> Written {
        Ok(Value::VOID)
    }

    fn serialize_unit_variant(self, _: &str, _: u32, variant: &str) -> Written {
        Ok(Value::symbol(variant))
    }

    fn serialize_newtype_struct<T: Serialize + ?Sized>(self, name: &str, content: &T) -> Written {
        let content = content.serialize(self)?;
        Ok(match content.get::<Str>() {
            Some(text) if name == SYMBOL => Value::symbol(&text.text()),
            _ => content,
        })
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        name: &str,
        _: u32,
        variant: &str,
        content: &T,
    ) -> Written {
        let content = content.serialize(self)?;
        match (name, variant) {
            ("Result", "Ok") => Ok(content),
            ("Result", "Err") => Err(Error::new(content)),
            _ => Ok(Value::list([Value::symbol(variant), content])),
        }
    }

    fn serialize_seq(self, _: Option<usize>) -> Result<ListWriter, Error> {
        Ok(ListWriter(Vec::new()))
    }

    fn serialize_tuple(self, length: usize) -> Result<ListWriter, Error> {
        Ok(ListWriter(Vec::with_capacity(length)))
    }

    fn serialize_tuple_struct(self, _: &str, length: usize) -> Result<ListWriter, Error> {
        self.serialize_tuple(length)
    }

    fn serialize_tuple_variant(self, _: &str, _: u32, variant: &str, _: usize) -> Result<ListWriter, Error> {
        Ok(ListWriter(vec![Value::symbol(variant)]))
    }

    fn serialize_struct_variant(
        self,
        _: &str,
        _: u32,
        variant: &str,
        _: usize,
    ) -> Result<VariantWriter, Error> {
        Ok(VariantWriter { parts: ListWriter(vec![Value::symbol(variant)]), skipped: None })
    }

    fn serialize_map(self, _: Option<usize>) -> Result<TableWriter, Error> {
        Ok(TableWriter(Vec::new()))
    }

    fn serialize_struct(self, _: &str, length: usize) -> Result<TableWriter, Error> {
        Ok(TableWriter(Vec::with_capacity(length)))
    }
}

macro_rules! list_writers {
    ($($trait:ident::$method:ident)*) => {$(
        impl ser::$trait for ListWriter {
            type Ok = Value;
            type Error = Error;

            fn $method<T: Serialize + ?Sized>(&mut self, element: &T) -> Result<(), Error> {
                self.0.push(element.serialize(Writer)?);
                Ok(())
            }

            fn end(self) -> Written {
                Ok(Value::list(self.0))
            }
        }
    )*};
}

list_writers! {
    SerializeSeq::serialize_element
    SerializeTuple::serialize_element
    SerializeTupleStruct::serialize_field
    SerializeTupleVariant::serialize_field
}

impl ser::SerializeStructVariant for VariantWriter {
    type Ok = Value;
    type Error = Error;

    fn serialize_field<T: Serialize + ?Sized>(&mut self, name: &'static str, value: &T) -> Result<(), Error> {
        match self.skipped {
            None => ser::SerializeSeq::serialize_element(&mut self.parts, value),
            Some(skipped) => Err(Error::mismatch(format_args!(
                "the fields of `{}` go in by position, so `{name}` cannot follow `{skipped}`, which was \
                 skipped; drop `skip_serializing_if`, or give the enum a `tag`",
                self.parts.0[0]
            ))),
        }
    }

    fn skip_field(&mut self, name: &'static str) -> Result<(), Error> {
        self.skipped = Some(name);
        Ok(())
    }

    fn end(self) -> Written {
        ser::SerializeSeq::end(self.parts)
    }
}

impl ser::SerializeMap for TableWriter {
    type Ok = Value;
    type Error = Error;

    fn serialize_key<T: Serialize + ?Sized>(&mut self, key: &T) -> Result<(), Error> {
        // A struct that has a `flatten` comes as a map, and only its keys are of the type `str` itself.
        let key = match std::any::type_name::<T>() {
            "str" => Writer.serialize_newtype_struct(SYMBOL, key)?,
            _ => key.serialize(Writer)?,
        };
        self.0.push((key, Value::VOID));
        Ok(())
    }

    fn serialize_value<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<(), Error> {
        let entry = self.0.last_mut().ok_or_else(|| Error::mismatch("a map gave a value before its key"))?;
        entry.1 = value.serialize(Writer)?;
        Ok(())
    }

    fn end(self) -> Written {
        Ok(Table::immutable(Equivalence::Equal, self.0).into())
    }
}

impl ser::SerializeStruct for TableWriter {
    type Ok = Value;
    type Error = Error;

    fn serialize_field<T: Serialize + ?Sized>(&mut self, name: &'static str, value: &T) -> Result<(), Error> {
        self.0.push((Value::symbol(name), value.serialize(Writer)?));
        Ok(())
    }

    fn end(self) -> Written {
        ser::SerializeMap::end(self)
    }
}
