//! Text to attribute values, and the entries of feature maps.

use super::{Reader, Result};
use crate::diagnostic::{Diagnostic, Position};
use crate::ecore::{Classifier, DataTypeId, FeatureId, Member, Primitive, Scalar, ignored_tail, vocabulary};
use crate::model::{Datum, EntryValue, ObjectId};
use crate::xmi::losses::Loss;
use crate::xmi::namespaces::split;
use crate::xmi::pending::Form;
use crate::xmi::xml::Attribute;

impl Reader<'_> {
    pub(super) fn set_from_attribute(&mut self, object: ObjectId, member: Member, attribute: &Attribute) -> Result<()> {
        let (text, at) = (&*attribute.value, attribute.position);
        match member.declared.map(|declared| &self.meta[declared]) {
            None => {
                let value = EntryValue::Text(self.assembly.model.intern_text(text));
                self.add_entry(object, member, split(attribute.name).1, value);
                Ok(())
            }
            Some(declared) => match declared.ty {
                Classifier::Class(_) => self.refer(object, member, Form::Tokens, text, at),
                Classifier::Data(ty) if declared.is_many() => text
                    .split(' ')
                    .filter(|item| !item.is_empty())
                    .try_for_each(|item| self.set(object, member, ty, item, at)),
                Classifier::Data(ty) => self.set(object, member, ty, text, at),
            },
        }
    }

    /// Makes the text of the element that has just ended a value of `object`.
    pub(super) fn take_text(&mut self, object: ObjectId, member: Member, position: Position) -> Result<()> {
        let mut text = std::mem::take(&mut self.text);
        let declared = &self.meta[member.declared.unwrap_or(member.stored)];
        match declared.ty {
            Classifier::Data(ty) => self.set(object, member, ty, &text, position)?,
            Classifier::Class(_) if text.trim_ascii().is_empty() => {
                let error =
                    Diagnostic::error(format!("`{}` is no containment, so it cannot hold a new object", declared.name));
                return Err(self.stop(error.with_help("name its target with `href`"), position));
            }
            Classifier::Class(_) => self.refer(object, member, Form::Tokens, &text, position)?,
        }
        text.clear();
        self.text = text;
        Ok(())
    }

    fn set(&mut self, object: ObjectId, member: Member, ty: DataTypeId, text: &str, at: Position) -> Result<()> {
        let (meta, feature) = (self.meta, member.stored);
        let value = meta.parse_value(ty, text).ok_or_else(|| self.stop(self.bad_value(feature, ty, text), at))?;
        if !meta[feature].changeable {
            self.check_changeable(feature, at)?;
        }
        match meta[ty].primitive {
            Primitive::Date if ignored_tail(text).is_some() => self.note(Loss::DateTail(feature), at),
            Primitive::Opaque if meta[ty].java_type.is_empty() => self.note(Loss::Untyped(feature), at),
            _ => {}
        }
        if meta[feature].map.is_some() || meta[feature].is_map {
            let shown = match value {
                Scalar::Literal(literal) => meta[literal].name.as_str().into(),
                _ => meta.print_value(ty, value.map(|text| &**text)),
            };
            let entry = EntryValue::Text(self.assembly.model.intern_text(&shown));
            self.add_entry(object, member, "", entry);
        }
        let value = self.assembly.model.intern(&value);
        self.store(object, feature, value);
        Ok(())
    }

    pub(super) fn set_null(&mut self, object: ObjectId, member: Member) {
        self.store(object, member.stored, Datum::Null);
    }

    fn store(&mut self, object: ObjectId, feature: FeatureId, value: Datum) {
        let declared = &self.meta[feature];
        match (declared.is_reference(), declared.is_many()) {
            (true, _) => {}
            (false, true) => self.assembly.model.push_value(object, feature, value),
            (false, false) => self.assembly.model.set(object, feature, value),
        }
    }

    #[cold]
    fn bad_value(&self, feature: FeatureId, ty: DataTypeId, text: &str) -> Diagnostic {
        let (meta, data_type) = (self.meta, &self.meta[ty]);
        let shown: String = text.chars().take(80).collect();
        let error = Diagnostic::error(format!(
            "`{shown}` is not a value of `{}`, the type of `{}`",
            data_type.name, meta[feature].name
        ));
        let literals = || data_type.literals.iter().map(|&literal| meta[literal].text.as_str()).collect::<Vec<_>>();
        error.with_help(match data_type.primitive {
            Primitive::Enum => format!("write one of: {}", literals().join(", ")),
            Primitive::Boolean => "write `true` or `false`".into(),
            Primitive::Byte | Primitive::Short | Primitive::Int | Primitive::Long | Primitive::BigInteger => {
                format!("write a whole number, without spaces, that fits a Java `{}`", data_type.java_type)
            }
            Primitive::Float | Primitive::Double | Primitive::BigDecimal => {
                "write a number such as 1.5 or 1.0E7".into()
            }
            Primitive::Date => "write a date as 2021-03-04 or 2021-03-04T05:06:07.089+0100".into(),
            Primitive::Char => "write the character's decimal code".into(),
            Primitive::ByteArray => "write bytes in hexadecimal".into(),
            _ if ty == vocabulary().e_java_object => {
                "it takes only a serialized Java object; use `EString` for text".into()
            }
            _ => "see the data type in the metamodel".into(),
        })
    }

    /// Records a value in the feature map that EMF would keep it in, if there is one. What only matches a wildcard
    /// goes under `xml_name`.
    #[inline]
    pub(super) fn add_entry(&mut self, object: ObjectId, member: Member, xml_name: &str, value: EntryValue) {
        let stored = &self.meta[member.stored];
        if let Some(map) = stored.map.or(stored.is_map.then_some(member.stored)) {
            let name = member.declared.map_or(xml_name, |declared| &self.meta[declared].name);
            self.assembly.model.add_entry(object, map, name, value);
        }
    }

    /// Ends a run of text in mixed content.
    #[inline]
    pub(super) fn flush_mixed_text(&mut self, object: ObjectId, map: Option<FeatureId>) {
        if let Some(map) = map.filter(|&map| !self.text.is_empty() && self.meta[map].is_map) {
            let text = EntryValue::Text(self.assembly.model.intern_text(&self.text));
            self.assembly.model.add_entry(object, map, "text", text);
            self.text.clear();
        }
    }
}
