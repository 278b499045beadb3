//! Hands TOML values to serde, with four differences from the `toml` crate's way: a decimal stays
//! text until it is a `Fixed`, a vector is a list, an id becomes its index, and no key is ignored.

use retick::prelude::Fixed;
use serde::de::value::{MapDeserializer, SeqDeserializer};
use serde::de::{
    DeserializeOwned, DeserializeSeed, Deserializer, EnumAccess, IntoDeserializer, VariantAccess,
    Visitor,
};
use toml::Spanned;
use toml::de::DeValue;

use super::error::Mistake;

/// The key that an entry gets from the name of its table or file.
const ID: &str = "id";

/// The ids that one type of reference can name, in the order of their indices.
pub(super) struct Ids<'a> {
    /// Such as `MoveId`.
    pub(super) type_name: &'static str,
    /// Where they are defined.
    pub(super) home: &'static str,
    pub(super) all: Vec<&'a str>,
}

pub(super) fn read<T: DeserializeOwned>(value: &DeValue, ids: &[Ids]) -> Result<T, Mistake> {
    T::deserialize(Value { toml: value, step: String::new(), ids })
}

/// Reads a table as if it had the key `id` too.
pub(super) fn read_entry<T: DeserializeOwned>(
    id: &str,
    value: &DeValue,
    ids: &[Ids],
) -> Result<T, Mistake> {
    let mut value = value.clone();
    if let DeValue::Table(table) = &mut value {
        let id = Spanned::new(0..0, DeValue::String(id.to_owned().into()));
        if table.insert(Spanned::new(0..0, ID.into()), id).is_some() {
            return Err(Mistake::new(
                ID,
                "leave this key out: the table's or file's name is the id",
            ));
        }
    }
    read(&value, ids)
}

struct Value<'a> {
    toml: &'a DeValue<'a>,
    /// Its key or `[index]` in what holds it.
    step: String,
    ids: &'a [Ids<'a>],
}

impl<'a> Value<'a> {
    fn part(&self, step: impl Into<String>, toml: &'a DeValue<'a>) -> Self {
        Self { toml, step: step.into(), ids: self.ids }
    }

    /// Runs `read`, and adds this value's step to the key of its mistake.
    fn here<T>(&self, read: impl FnOnce() -> Result<T, Mistake>) -> Result<T, Mistake> {
        read().map_err(|mistake| mistake.under(&self.step))
    }

    fn is_not(&self, wanted: &str) -> Mistake {
        let found = match self.toml {
            DeValue::String(text) => format!("the text {text:?}"),
            DeValue::Integer(number) => number.to_string(),
            DeValue::Float(number) => number.to_string(),
            DeValue::Boolean(switch) => switch.to_string(),
            DeValue::Datetime(_) => "a date or time".to_owned(),
            DeValue::Array(items) => format!("a list of {}", items.len()),
            DeValue::Table(_) => "a table".to_owned(),
        };
        Mistake::new("", format!("it must be {wanted}, not {found}"))
    }

    fn number(&self) -> Option<Fixed> {
        match self.toml {
            DeValue::Integer(number) => {
                i32::from_str_radix(number.as_str(), number.radix()).ok().map(Fixed::from_int)
            }
            DeValue::Float(number) => number.as_str().parse().ok(),
            _ => None,
        }
    }

    fn whole(&self, least: i64, most: i64) -> Result<i64, Mistake> {
        let whole = self.number().filter(|number| *number == number.floor());
        (whole.map(|whole| whole.to_bits() / Fixed::ONE.to_bits()))
            .filter(|whole| (least..=most).contains(whole))
            .ok_or_else(|| self.is_not(&format!("a whole number from {least} to {most}")))
    }

    fn text(&self) -> Result<&'a str, Mistake> {
        self.toml.as_str().ok_or_else(|| self.is_not("text in quotes"))
    }

    fn list<'de, V: Visitor<'de>>(&self, len: Option<usize>, to: V) -> Result<V::Value, Mistake> {
        let wanted = len.map_or_else(|| "a list".to_owned(), |len| format!("a list of {len}"));
        let items = self.toml.as_array().filter(|items| len.is_none_or(|len| len == items.len()));
        let items = items.ok_or_else(|| self.is_not(&wanted))?.iter().enumerate();
        let items = items.map(|(at, item)| self.part(format!("[{at}]"), item.get_ref()));
        to.visit_seq(SeqDeserializer::new(items))
    }

    fn table<'de, V: Visitor<'de>>(&self, known: &[&str], to: V) -> Result<V::Value, Mistake> {
        let table = self.toml.as_table().ok_or_else(|| self.is_not("a table"))?;
        let entries = table.iter().map(|(key, value)| (&**key.get_ref(), value.get_ref()));
        let entries = Vec::from_iter(entries);
        if let Some((key, _)) = entries.iter().find(|(key, _)| !known.contains(key)) {
            let known = Vec::from_iter(known.iter().copied().filter(|&key| key != ID)).join(", ");
            return Err(Mistake::new(
                key,
                format!("there is no such key here; the keys are {known}"),
            ));
        }
        let entries = entries.into_iter().map(|(key, value)| (key, self.part(key, value)));
        to.visit_map(MapDeserializer::new(entries))
    }

    fn index(&self, Ids { home, all, .. }: &Ids) -> Result<u64, Mistake> {
        let id = self.text()?;
        let index = all.iter().position(|&known| known == id).map(|index| index as u64);
        index.ok_or_else(|| {
            Mistake::new("", format!("there is no {id:?} in {home}, only {}", all.join(", ")))
        })
    }

    /// A variant is `"name"`, or `{ name = contents }`.
    fn variant(&self, known: &[&str]) -> Result<Variant<'a>, Mistake> {
        let variant = match self.toml {
            DeValue::String(name) => Some(Variant { name, contents: None }),
            DeValue::Table(table) if table.len() == 1 => {
                table.iter().next().map(|(name, value)| {
                    let name = &**name.get_ref();
                    Variant { name, contents: Some(self.part(name, value.get_ref())) }
                })
            }
            _ => None,
        };
        let wanted = format!("one of {}", known.join(", "));
        match variant {
            Some(variant) if known.contains(&variant.name) => Ok(variant),
            Some(Variant { name, .. }) => {
                Err(Mistake::new("", format!("there is no {name:?}: it must be {wanted}")))
            }
            None => Err(self.is_not(&format!("just {wanted}"))),
        }
    }
}

macro_rules! whole_numbers {
    ($($method:ident: $type:ty),*) => {$(
        fn $method<V: Visitor<'de>>(self, to: V) -> Result<V::Value, Mistake> {
            self.here(|| to.visit_i64(self.whole(<$type>::MIN.into(), <$type>::MAX.into())?))
        }
    )*};
}

impl<'de> Deserializer<'de> for Value<'_> {
    type Error = Mistake;

    /// Of the data's types, only `Fixed` leaves the choice to the format.
    fn deserialize_any<V: Visitor<'de>>(self, to: V) -> Result<V::Value, Mistake> {
        self.here(|| {
            let is_number = self.toml.is_integer() || self.toml.is_float();
            let wanted = if is_number { "a number nearer to 0" } else { "a number" };
            to.visit_str(&self.number().ok_or_else(|| self.is_not(wanted))?.to_string())
        })
    }

    whole_numbers!(deserialize_u8: u8, deserialize_u16: u16, deserialize_i8: i8, deserialize_i16: i16);

    fn deserialize_bool<V: Visitor<'de>>(self, to: V) -> Result<V::Value, Mistake> {
        let wrong = || self.is_not("true or false");
        self.here(|| to.visit_bool(self.toml.as_bool().ok_or_else(wrong)?))
    }

    fn deserialize_string<V: Visitor<'de>>(self, to: V) -> Result<V::Value, Mistake> {
        self.here(|| to.visit_str(self.text()?))
    }

    fn deserialize_option<V: Visitor<'de>>(self, to: V) -> Result<V::Value, Mistake> {
        to.visit_some(self)
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(
        self,
        name: &'static str,
        to: V,
    ) -> Result<V::Value, Mistake> {
        match self.ids.iter().find(|ids| ids.type_name == name) {
            Some(ids) => {
                self.here(|| to.visit_newtype_struct(self.index(ids)?.into_deserializer()))
            }
            None => to.visit_newtype_struct(self),
        }
    }

    fn deserialize_seq<V: Visitor<'de>>(self, to: V) -> Result<V::Value, Mistake> {
        self.here(|| self.list(None, to))
    }

    fn deserialize_tuple<V: Visitor<'de>>(self, len: usize, to: V) -> Result<V::Value, Mistake> {
        self.here(|| self.list(Some(len), to))
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        name: &'static str,
        keys: &'static [&'static str],
        to: V,
    ) -> Result<V::Value, Mistake> {
        self.here(|| match name {
            "Vec2" | "Vec3" => self.list(Some(keys.len()), to),
            _ => self.table(keys, to),
        })
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &'static str,
        names: &'static [&'static str],
        to: V,
    ) -> Result<V::Value, Mistake> {
        self.here(|| to.visit_enum(self.variant(names)?))
    }

    serde::forward_to_deserialize_any! {
        i32 i64 u32 u64 f32 f64 char str bytes byte_buf unit unit_struct tuple_struct map identifier
        ignored_any
    }
}

impl IntoDeserializer<'_, Mistake> for Value<'_> {
    type Deserializer = Self;

    fn into_deserializer(self) -> Self {
        self
    }
}

struct Variant<'a> {
    name: &'a str,
    contents: Option<Value<'a>>,
}

impl<'a> Variant<'a> {
    fn contents(self) -> Result<Value<'a>, Mistake> {
        let name = self.name;
        let bare =
            || Mistake::new("", format!("{name:?} needs its values: write {{ {name} = ... }}"));
        self.contents.ok_or_else(bare)
    }
}

impl<'de> EnumAccess<'de> for Variant<'_> {
    type Error = Mistake;
    type Variant = Self;

    fn variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<(S::Value, Self), Mistake> {
        seed.deserialize(self.name.into_deserializer()).map(|variant| (variant, self))
    }
}

impl<'de> VariantAccess<'de> for Variant<'_> {
    type Error = Mistake;

    fn unit_variant(self) -> Result<(), Mistake> {
        let surplus = Mistake::new("", format!("{0:?} takes no values: write {0:?}", self.name));
        self.contents.map_or(Ok(()), |_| Err(surplus))
    }

    fn newtype_variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<S::Value, Mistake> {
        seed.deserialize(self.contents()?)
    }

    fn tuple_variant<V: Visitor<'de>>(self, len: usize, to: V) -> Result<V::Value, Mistake> {
        self.contents()?.deserialize_tuple(len, to)
    }

    fn struct_variant<V: Visitor<'de>>(
        self,
        keys: &'static [&'static str],
        to: V,
    ) -> Result<V::Value, Mistake> {
        self.contents()?.deserialize_struct("", keys, to)
    }
}
