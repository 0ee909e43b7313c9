//! Values and collections as noun phrases. `None` stands for a term that has no plain wording.

use super::claim::owned;
use super::nouns::Noun;
use super::reader::{Reader, closure_steps};
use super::speaker::{OTHER_OBJECT, Possession, Speaker};
use super::words::{list, quoted, split};
use crate::ecore::Metamodel;
use crate::ocl::{BinaryOp, Expr, ExprKind, Iteration, Op, Type, TypeOp, Value};

impl Speaker<'_> {
    /// A noun phrase for `expr`.
    pub fn term(&mut self, expr: &Expr) -> Option<String> {
        if let Some(referent) = self.referent(expr) {
            return Some(referent.token.to_string());
        }
        let words = match expr.kind() {
            ExprKind::Literal(value) => literal(self.metamodel, value)?,
            ExprKind::Property(owner, feature) => {
                let noun = Noun::of_feature(self.metamodel, *feature);
                self.possession(owner, if expr.ty().is_collection() { &noun.many } else { &noun.one })?
            }
            ExprKind::AllInstances(ty) => format!("the {} in the model", Noun::of_type(self.metamodel, ty).many),
            ExprKind::Binary(op, a, b) => self.arithmetic(*op, a, b)?,
            ExprKind::Call(op, source, arguments) => self.call(*op, source, arguments)?,
            ExprKind::Defined(definition, source, arguments) => {
                let name = quoted(&split(&self.environment[*definition].name).join(" "));
                let inputs = self.terms(arguments)?;
                let given =
                    if inputs.is_empty() { String::new() } else { format!(" (given {})", list(&inputs, "and")) };
                self.possession(
                    source,
                    &format!("{name} {}", if expr.ty().is_collection() { "values" } else { "value" }),
                )? + &given
            }
            ExprKind::TypeCall(TypeOp::SelectByKind | TypeOp::SelectByType, _, Type::Class(_))
            | ExprKind::Iterate { iteration: Iteration::Select | Iteration::Reject, .. } => {
                let group = Reader::new(self.metamodel).group(expr);
                let members = self.members(&group)?;
                let (label, relative) = self.relative(&group, &members, true)?;
                let relative = if relative.is_empty() { relative } else { format!(" (only those{label}{relative})") };
                format!("the {}{}{relative}", members.noun.many, members.place)
            }
            ExprKind::Iterate { iteration: Iteration::Closure, .. } => {
                let (start, steps) = closure_steps(expr)?;
                let [step] = steps[..] else { return None };
                self.possession(start, &format!("direct and indirect {}", Noun::of_feature(self.metamodel, step).many))?
            }
            _ => return None,
        };
        Some(if expr.ty().is_object() { format!("{words}{OTHER_OBJECT}") } else { words })
    }

    pub fn terms(&mut self, exprs: &[Expr]) -> Option<Vec<String>> {
        exprs.iter().map(|expr| self.term(expr)).collect()
    }

    /// "a table's columns", or "the columns of a key's table".
    fn possession(&mut self, owner: &Expr, noun: &str) -> Option<String> {
        let style = |expr: &Expr| self.referent(expr).map(|referent| (referent.possession, referent.possessive));
        Some(match (style(owner), owned(owner).and_then(|(first, _)| style(first))) {
            (Some((Possession::Short | Possession::Chained, possessive)), _) => format!("{possessive} {noun}"),
            (None, Some((Possession::Chained, _))) if !owner.ty().is_collection() => {
                format!("{}'s {noun}", self.term(owner)?)
            }
            _ => format!("the {noun} of {}", self.term(owner)?),
        })
    }

    fn arithmetic(&mut self, op: BinaryOp, a: &Expr, b: &Expr) -> Option<String> {
        let word = match (op, a.ty()) {
            (BinaryOp::Add, Type::String) => "followed by",
            (BinaryOp::Add, _) => "plus",
            (BinaryOp::Subtract, Type::Collection(..)) => "other than",
            (BinaryOp::Subtract, _) => "minus",
            (BinaryOp::Multiply, _) => "times",
            (BinaryOp::Divide, _) => "divided by",
            _ => return None,
        };
        let is_chain = op == BinaryOp::Add && matches!(a.kind(), ExprKind::Binary(BinaryOp::Add, ..));
        Some(format!("{} {word} {}", if is_chain { self.term(a)? } else { self.operand(a)? }, self.operand(b)?))
    }

    /// A term that stands inside another, in brackets if it has parts of its own.
    pub fn operand(&mut self, expr: &Expr) -> Option<String> {
        let words = self.term(expr)?;
        Some(match expr.kind() {
            ExprKind::Binary(..) => format!("({words})"),
            ExprKind::Call(_, _, arguments) if !arguments.is_empty() => format!("({words})"),
            _ => words,
        })
    }

    fn call(&mut self, op: Op, source: &Expr, arguments: &[Expr]) -> Option<String> {
        if let (Op::Sum | Op::Max | Op::Min, ExprKind::Property(owners, feature)) = (op, source.kind())
            && owners.ty().is_collection()
        {
            let amount = [(Op::Sum, "total"), (Op::Max, "greatest")].into_iter().find(|known| known.0 == op);
            let noun = Noun::of_feature(self.metamodel, *feature).after(amount.map_or("least", |known| known.1));
            return Some(format!("the {} of {}", noun.one, self.operand(owners)?));
        }
        let template = match op {
            Op::Size if !source.ty().is_collection() => {
                let (owner, feature) = owned(source)?;
                let many = Noun::of_feature(self.metamodel, feature).many;
                return Some(format!("the number of {}", self.possession(owner, &many)?));
            }
            Op::Size => "the number of $0",
            Op::Count => "the number of times that $1 is among $0",
            Op::Sum => "the sum of $0",
            Op::Max => "the greatest of $0",
            Op::Min => "the least of $0",
            Op::AsSet | Op::AsOrderedSet => "the different values among $0",
            Op::Including | Op::IncludingAll | Op::Union => "$0 together with $1",
            Op::Excluding | Op::ExcludingAll => "$0 other than $1",
            Op::Intersection => "those of $0 that are among $1",
            Op::First => "the first of $0",
            Op::Last => "the last of $0",
            Op::At => "the one at position $1 among $0",
            Op::IndexOf => "the position of $1 among $0",
            Op::Negate => "minus $0",
            Op::Abs => "the absolute value of $0",
            Op::Floor => "$0 rounded down",
            Op::Round => "$0 rounded",
            Op::Div => "$0 divided by $1 without the remainder",
            Op::Mod => "the remainder of $0 divided by $1",
            Op::Larger => "the greater of $0 and $1",
            Op::Smaller => "the lesser of $0 and $1",
            Op::StringSize => "the length of $0",
            Op::Concat => "$0 followed by $1",
            Op::Substring => "the text from character $1 to character $2 of $0",
            Op::StringAt => "character $1 of $0",
            Op::ToUpperCase => "$0 in upper case",
            Op::ToLowerCase => "$0 in lower case",
            Op::Trim => "$0 without surrounding blanks",
            Op::ToInteger | Op::ToReal => "$0 read as a number",
            Op::ToString => "$0 as text",
            Op::OclContainer => "the container of $0",
            Op::OclContents | Op::EContents => "the direct contents of $0",
            _ => return None,
        };
        let operands: Vec<_> =
            [source].into_iter().chain(arguments).map(|part| self.operand(part)).collect::<Option<_>>()?;
        let mut pieces = template.split('$');
        let start = pieces.next().unwrap_or_default().to_owned();
        Some(
            pieces.fold(start, |words, piece| words + &operands[usize::from(piece.as_bytes()[0] - b'0')] + &piece[1..]),
        )
    }
}

/// A constant in words.
pub fn literal(metamodel: &Metamodel, value: &Value<'_>) -> Option<String> {
    Some(match value {
        Value::Boolean(value) => value.to_string(),
        Value::Integer(value) => value.to_string(),
        Value::Real(value) => value.to_string(),
        Value::BigInteger(value) => value.to_string(),
        Value::Decimal(value) => value.to_string(),
        Value::String(text) => quoted(text),
        Value::Enum(literal) => quoted(&metamodel[*literal].name),
        Value::Unlimited => "unlimited".to_owned(),
        _ => return None,
    })
}
