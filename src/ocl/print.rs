//! Typed expression to text that means the same in both of Eclipse's engines, and that parses back to an equal one.

use super::check::Namespace;
use super::{BinaryOp, Environment, Expr, ExprKind, Iteration, Name, Op, Type, Value, Variable, escape_name, library};
use crate::ecore::{ClassId, Classifier, FeatureId, Metamodel};

/// How tightly each form binds. The infix operators lie between the first two.
const LET: u8 = 0;
const PREFIX: u8 = 9;
const STEP: u8 = 10;

/// The largest literal of Eclipse's classic engine. A larger number is written in this base.
const LARGEST: i64 = i32::MAX as i64;
const BASE: i64 = 1_000_000_000;

impl Environment {
    /// An expression as text, for a rule on `context`.
    pub fn print(&self, context: ClassId, expr: &Expr) -> String {
        self.print_open(context, expr, &[])
    }

    /// A sub-expression as text, given the names of the variables around it, the outermost first.
    pub fn print_open(&self, context: ClassId, expr: &Expr, variables: &[Name]) -> String {
        Printer::new(self, context, variables).text(expr, LET)
    }

    /// The names that [`print_open`](Environment::print_open) gives to `declared`, within the variables `outer`.
    pub fn variable_names(&self, context: ClassId, declared: &[Variable], outer: &[Name]) -> Vec<Name> {
        let mut printer = Printer::new(self, context, outer);
        printer.declare(declared);
        printer.names.split_off(outer.len())
    }
}

struct Printer<'e> {
    environment: &'e Environment,
    metamodel: &'e Metamodel,
    context: ClassId,
    names: Vec<Name>,
}

impl<'e> Printer<'e> {
    fn new(environment: &'e Environment, context: ClassId, names: &[Name]) -> Printer<'e> {
        Printer { environment, metamodel: environment.metamodel(), context, names: names.to_vec() }
    }

    /// The text, in parentheses unless it binds at least as tightly as `least`.
    fn text(&mut self, expr: &Expr, least: u8) -> String {
        let (text, binding) = super::limits::with_stack(|| self.form(expr));
        if binding < least { format!("({text})") } else { text }
    }

    fn list<'x>(&mut self, exprs: impl IntoIterator<Item = &'x Expr>) -> String {
        exprs.into_iter().map(|expr| self.text(expr, LET)).collect::<Vec<_>>().join(", ")
    }

    fn form(&mut self, expr: &Expr) -> (String, u8) {
        let text = match expr.kind() {
            ExprKind::Literal(value) => return self.literal(value),
            ExprKind::Not(operand) => return (format!("not {}", self.text(operand, STEP)), PREFIX),
            ExprKind::Call(Op::Negate, operand, _) => return (format!("-{}", self.text(operand, STEP)), PREFIX),
            ExprKind::Binary(op, left, right) => return (self.binary(*op, left, right), op.precedence()),
            ExprKind::Let { variable, value, body } => {
                let value = self.text(value, LET + 1);
                let (names, body) = self.under(std::slice::from_ref(variable), body);
                return (format!("let {} : {} = {value} in {body}", names[0], self.ty(&variable.ty)), LET);
            }
            ExprKind::If(condition, then, otherwise) => {
                let [condition, then, otherwise] = [condition, then, otherwise].map(|part| self.text(part, LET));
                return (format!("if {condition} then {then} else {otherwise} endif"), PREFIX);
            }
            ExprKind::This => "self".into(),
            ExprKind::Variable(index) => {
                let name = self.names.iter().rev().nth(*index as usize);
                name.map_or_else(|| "?".into(), |name| escape_name(name).into())
            }
            ExprKind::Property(source, feature) => self.step(source, false, &self.metamodel[*feature].name),
            ExprKind::Opposite(source, feature) => self.opposite(source, *feature),
            ExprKind::Part(source, name) => self.step(source, false, name),
            ExprKind::Call(Op::TypeName, source, _) => self.step(source, false, Op::TypeName.name()),
            ExprKind::Call(op, source, arguments) => self.call(source, op.is_on_collection(), op.name(), arguments),
            ExprKind::Defined(id, source, arguments) => match &self.environment[*id] {
                definition if definition.parameters.is_some() => self.call(source, false, &definition.name, arguments),
                definition => self.step(source, false, &definition.name),
            },
            ExprKind::TypeCall(op, source, ty) => {
                format!(
                    "{}({})",
                    self.step(source, op.is_on_collection() || source.ty().is_collection(), op.name()),
                    self.ty(ty)
                )
            }
            ExprKind::AllInstances(ty) => format!("{}.allInstances()", self.ty(ty)),
            ExprKind::Iterate { iteration, source, variables, body } => {
                self.iteration(*iteration, source, variables, body)
            }
            ExprKind::Fold { source, variables, initial, body } => {
                let (head, initial) = (self.step(source, true, "iterate"), self.text(initial, LET + 1));
                let (names, body) = self.under(variables, body);
                let element = self.iterator(&names[0], &variables[0], source);
                format!("{head}({element}; {} : {} = {initial} | {body})", names[1], self.ty(&variables[1].ty))
            }
            ExprKind::Collection(kind, items) => {
                let inferred = Expr::collection_with_ranges(self.metamodel, *kind, items.clone());
                let head = if inferred.ty() == expr.ty() { kind.name().into() } else { self.ty(expr.ty()) };
                let items = items.iter().map(|(first, last)| {
                    [first]
                        .into_iter()
                        .chain(last)
                        .map(|bound| self.text(bound, LET + 1))
                        .collect::<Vec<_>>()
                        .join("..")
                });
                format!("{head}{{{}}}", items.collect::<Vec<_>>().join(", "))
            }
            ExprKind::Tuple(parts) => self.tuple(parts, expr.ty()),
        };
        (text, STEP)
    }

    fn literal(&mut self, value: &Value<'_>) -> (String, u8) {
        let arithmetic = |op, other| library::arithmetic(op, value, &Value::Integer(other)).unwrap_or(Value::Invalid);
        let is_above = |bound| value.compare(&Value::Integer(bound)).is_some_and(|order| order.is_gt());
        match value {
            Value::Enum(id) => {
                let literal = &self.metamodel[*id];
                (format!("{}::{}", self.classifier(Classifier::Data(literal.owner)), escape_name(&literal.name)), STEP)
            }
            Value::Type(ty) => (self.ty(ty), STEP),
            _ if value.compare(&Value::Integer(0)).is_some_and(|order| order.is_lt()) => {
                let (text, binding) = self.literal(&arithmetic(BinaryOp::Multiply, -1));
                (if binding < PREFIX { format!("-({text})") } else { format!("-{text}") }, PREFIX)
            }
            Value::Integer(integer) if is_above(LARGEST) && !is_above(2 * LARGEST) => {
                (format!("{LARGEST} + {}", integer - LARGEST), BinaryOp::Add.precedence())
            }
            // Beyond 64 bits, the classic engine could not compute it anyway.
            Value::Integer(integer) if is_above(LARGEST) => {
                let (high, binding) = self.literal(&Value::Integer(integer / BASE));
                let product = if binding < PREFIX { format!("({high}) * {BASE}") } else { format!("{high} * {BASE}") };
                match integer % BASE {
                    0 => (product, BinaryOp::Multiply.precedence()),
                    low => (format!("{product} + {low}"), BinaryOp::Add.precedence()),
                }
            }
            // A number before a step gets parentheses, since `1.abs()` is easily misread.
            _ => (value.display(self.metamodel, &|_| String::new()), if is_above(-1) { PREFIX } else { STEP }),
        }
    }

    fn binary(&mut self, op: BinaryOp, left: &Expr, right: &Expr) -> String {
        // Where languages or readers disagree on the grouping, parentheses settle it.
        let least = |operand: &Expr, usual: u8| match operand.kind() {
            ExprKind::Binary(inner, ..) if op == BinaryOp::Implies && *inner == op => PREFIX,
            ExprKind::Binary(inner, ..) if op == BinaryOp::Xor && *inner != op && inner.is_logical() => PREFIX,
            ExprKind::Binary(inner, ..) if op.is_comparison() && inner.is_comparison() => PREFIX,
            ExprKind::Not(_) if !op.is_logical() => STEP,
            _ => usual,
        };
        let (left, right) =
            (self.text(left, least(left, op.precedence())), self.text(right, least(right, op.precedence() + 1)));
        format!("{left} {} {right}", op.name())
    }

    fn step(&mut self, source: &Expr, is_arrow: bool, name: &str) -> String {
        format!("{}{}{}", self.text(source, STEP), if is_arrow { "->" } else { "." }, escape_name(name))
    }

    fn call(&mut self, source: &Expr, is_arrow: bool, name: &str, arguments: &[Expr]) -> String {
        format!("{}({})", self.step(source, is_arrow || source.ty().is_collection(), name), self.list(arguments))
    }

    fn opposite(&mut self, source: &Expr, id: FeatureId) -> String {
        let name = super::check::opposite_name(self.metamodel, id);
        format!("{}[{}]", self.step(source, false, name), escape_name(&self.metamodel[id].name))
    }

    fn iteration(&mut self, iteration: Iteration, source: &Expr, variables: &[Variable], body: &Expr) -> String {
        let head = self.step(source, true, iteration.name());
        let (names, body) = self.under(variables, body);
        let declared: Vec<_> =
            names.iter().zip(variables).map(|(name, variable)| self.iterator(name, variable, source)).collect();
        format!("{head}({} | {body})", declared.join(", "))
    }

    fn iterator(&self, name: &str, variable: &Variable, source: &Expr) -> String {
        if variable.ty == *source.ty().element() { name.into() } else { format!("{name} : {}", self.ty(&variable.ty)) }
    }

    fn tuple(&mut self, parts: &[(Name, Expr)], ty: &Type) -> String {
        let parts = parts.iter().map(|(name, part)| {
            let declared = self.ty(ty.part(name).unwrap_or(part.ty()));
            format!("{} : {declared} = {}", escape_name(name), self.text(part, LET + 1))
        });
        format!("Tuple{{{}}}", parts.collect::<Vec<_>>().join(", "))
    }

    /// The names of new variables as they are written, and the body that sees them.
    fn under(&mut self, variables: &[Variable], body: &Expr) -> (Vec<String>, String) {
        let outer = self.names.len();
        self.declare(variables);
        let body = self.text(body, LET);
        (self.names.split_off(outer).iter().map(|name| escape_name(name).into()).collect(), body)
    }

    /// Keeps an author's name, and otherwise takes the initial of the type. No name hides another, or a type.
    fn declare(&mut self, variables: &[Variable]) {
        let namespace = Namespace::around(self.metamodel, &Type::Class(self.context));
        for variable in variables {
            let stem =
                variable.name.as_deref().map_or_else(|| initial(self.metamodel, &variable.ty).into(), String::from);
            let first = usize::from(variable.name.is_none() && variables.len() > 1 && variables[0] == variables[1]);
            let names = (first..).filter(|&number| number != 1 || first == 1).map(|number| match number {
                0 => stem.clone(),
                _ => format!("{stem}{number}"),
            });
            let is_free = |name: &String| {
                !self.names.iter().any(|other| **other == *name)
                    && !namespace.names(self.metamodel).any(|other| other == name)
            };
            self.names.push(names.into_iter().find(is_free).unwrap_or_default().into());
        }
    }

    fn ty(&self, ty: &Type) -> String {
        ty.spell(&|classifier| self.classifier(classifier))
    }

    /// A bare name within the context's own package, and otherwise the path from the outermost package.
    fn classifier(&self, classifier: Classifier) -> String {
        let metamodel = self.metamodel;
        let (name, home) = (metamodel.name_of(classifier), metamodel[self.context].package);
        let package = match classifier {
            Classifier::Class(class) => metamodel[class].package,
            Classifier::Data(data_type) => metamodel[data_type].package,
        };
        let mut path = metamodel.package_path(package);
        // Eclipse takes the first name for a class if it can, so it is left out where a class has it.
        let is_hidden = metamodel.classifier_named(home, &metamodel[path[0]].name).is_some();
        let is_ambiguous = metamodel.feature_named(self.context, name).is_some()
            || Type::BUILT_IN.iter().any(|(built_in, _)| *built_in == name);
        if let Some(own) =
            path.iter().position(|&package| package == home).filter(|_| is_hidden || (package == home && !is_ambiguous))
        {
            path.drain(..=own);
        }
        path.iter()
            .map(|&package| &*metamodel[package].name)
            .chain([name])
            .map(escape_name)
            .collect::<Vec<_>>()
            .join("::")
    }
}

/// The initial of the last word of a type's name: `t` for `Transition`, and `s` for `FinalState`.
fn initial(metamodel: &Metamodel, ty: &Type) -> char {
    let name = if ty.is_collection() { ty.kind().name().into() } else { ty.name(metamodel) };
    let words = heck::AsSnakeCase(name.split('(').next().unwrap_or_default()).to_string();
    words.rsplit('_').filter_map(|word| word.chars().next()).find(char::is_ascii_lowercase).unwrap_or('x')
}
