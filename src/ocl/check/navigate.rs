//! Names: variables, features, types and literals, with or without a source.

use super::namespace::{Named, full_name};
use super::{Checker, Local};
use crate::diagnostic::{Diagnostic, Result};
use crate::ecore::{Annotation, ClassId, FeatureId, Metamodel};
use crate::ocl::syntax::{Reference, Word};
use crate::ocl::{CollectionKind, Expr, ExprKind, Iteration, Op, Type, Variable};

/// The annotation with which OCLinEcore and UML name the far end of a reference that has no opposite.
const ROLE_SOURCE: &str = "http://schema.omg.org/spec/MOF/2.0/emof.xml";
const ROLE_NAME: &str = "Property.oppositeRoleName";

/// The name of the way back along a reference that has no opposite: as a rule, that of the class that has it.
pub(in crate::ocl) fn opposite_name(metamodel: &Metamodel, id: FeatureId) -> &str {
    let role = Annotation::find(&metamodel[id].annotations, ROLE_SOURCE, ROLE_NAME);
    role.map_or(&metamodel[metamodel[id].owner].name, |detail| &detail.value)
}

impl Checker<'_> {
    fn local(&self, position: usize) -> Expr {
        Expr::variable((self.locals.len() - 1 - position) as u32, self.locals[position].variable.ty.clone())
    }

    /// What a name with no source may be a member of, the innermost first.
    pub(super) fn implicit_sources(&self) -> Vec<Expr> {
        let iterators = (0..self.locals.len()).rev().filter(|&position| self.locals[position].is_implicit);
        iterators.map(|position| self.local(position)).chain([self.this.clone()]).collect()
    }

    /// A name or a call with no source.
    pub(super) fn reference(&mut self, reference: &Reference) -> Result<Expr> {
        if let Some(arguments) = &reference.arguments {
            return self.bare_call(reference, arguments);
        }
        let (path, sources) = (reference.path(), self.implicit_sources());
        let value = self
            .variable_named(reference)
            .or_else(|| sources.iter().find_map(|source| self.property(source, reference)));
        let constant = || {
            self.namespace.meanings(self.metamodel, &path).find_map(|named| match named {
                Named::Type(ty) if reference.qualifier.is_none() => Some(Expr::type_literal(ty)),
                Named::Literal(literal) => Some(Expr::enum_literal(self.metamodel, literal)),
                _ => None,
            })
        };
        let of_class = || {
            let class =
                self.namespace.find_type(self.metamodel, Some(&reference.prefix).filter(|path| !path.is_empty())?)?;
            self.defined(&Expr::type_literal(class), &reference.name, None)
        };
        let opposite = || sources.iter().find_map(|source| self.opposite(source, reference).ok()?);
        value
            .or_else(constant)
            .or_else(of_class)
            .or_else(opposite)
            .ok_or_else(|| self.unknown_name(reference, &sources))
    }

    fn variable_named(&self, reference: &Reference) -> Option<Expr> {
        let word = Some(&reference.name).filter(|_| reference.prefix.is_empty() && reference.qualifier.is_none())?;
        for (position, local) in self.locals.iter().enumerate().rev() {
            if local.variable.name.as_ref().is_some_and(|name| word.is(name)) {
                return Some(self.local(position));
            }
            if let Some(member) = local.is_implicit.then(|| self.property(&self.local(position), reference)).flatten() {
                return Some(member);
            }
        }
        self.self_name.filter(|name| word.is(&name.text)).map(|_| self.this.clone())
    }

    fn unknown_name(&self, reference: &Reference, sources: &[Expr]) -> Diagnostic {
        let word = &reference.name;
        if !reference.prefix.is_empty() {
            return self.namespace.unknown(self.metamodel, self.source, &reference.path(), "name");
        }
        let error = self.source.error(word.at, format!("unknown name `{}`", word.text));
        let mut known: Vec<_> = sources.iter().flat_map(|source| self.member_names(source.ty())).collect();
        known.extend(self.locals.iter().filter_map(|local| local.variable.name.as_deref()));
        known.extend(["true", "false", "null", "self"]);
        let is_capitalised = |name: &str| name.starts_with(char::is_uppercase);
        known.extend(
            self.namespace.names(self.metamodel).filter(|name| is_capitalised(name) == is_capitalised(&word.text)),
        );
        match full_name(self.metamodel, &word.text) {
            _ if word.is("this") => error.with_help("did you mean `self`?"),
            _ if known.contains(&&*word.text) => {
                error.with_help(format!("to call an operation, write `{}()`", word.text))
            }
            Some(name) => error.with_help(format!("did you mean `{name}`?")),
            None => error.with_suggestion(&word.text, known),
        }
    }

    /// `source.reference` or `source->reference`.
    pub(super) fn step(&mut self, source: &Expr, is_arrow: bool, reference: &Reference) -> Result<Expr> {
        match source.ty() {
            _ if is_arrow => self.arrow(source, reference),
            Type::Collection(..) => self.collect(source, reference),
            _ => self.member(source, reference),
        }
    }

    /// `?.` and `?->` pass over the elements that are `null`. Unless they iterate, they give `null` for such a source.
    pub(super) fn safe_step(&mut self, source: &Expr, is_arrow: bool, reference: &Reference) -> Result<Expr> {
        let is_operation = is_arrow && Op::named(&reference.name.text).next().is_some();
        match source.ty() {
            Type::Collection(..) if !is_operation => {
                return self.step(&source.excluding(&Expr::null()), is_arrow, reference);
            }
            Type::Collection(..) => {}
            _ if is_arrow => return self.arrow(source, reference),
            _ => {}
        }
        let variable = Variable { name: None, ty: source.ty().clone() };
        let whole = Expr::variable(0, variable.ty.clone());
        let present = if source.ty().is_collection() { whole.excluding(&Expr::null()) } else { whole.clone() };
        let step = self.within([Local::named(&variable)], |checker| checker.step(&present, is_arrow, reference))?;
        Ok(source.declared_in(variable, whole.equals(&Expr::null()).if_else(self.metamodel, &Expr::null(), &step)))
    }

    /// `source.reference` on a collection.
    fn collect(&mut self, source: &Expr, reference: &Reference) -> Result<Expr> {
        let variable = Variable { name: None, ty: source.ty().element().clone() };
        let one = Expr::variable(0, variable.ty.clone());
        let member = self.within([Local::named(&variable)], |checker| checker.step(&one, false, reference));
        let name = &reference.name.text;
        let is_for_arrow = Op::named(name).any(Op::is_on_collection) || Iteration::named(name).next().is_some();
        let member = member.map_err(|error| {
            if is_for_arrow { error.with_help(format!("on a collection, write `->{name}`")) } else { error }
        })?;
        Ok(match member.kind() {
            ExprKind::Property(of, feature) if *of == one => source.navigate(self.metamodel, *feature),
            _ => source.iterate_declaring(Iteration::Collect, vec![variable], member),
        })
    }

    fn member(&mut self, source: &Expr, reference: &Reference) -> Result<Expr> {
        if let Some(arguments) = &reference.arguments {
            return self.call_on(std::slice::from_ref(source), &reference.name, arguments);
        }
        let (word, ty) = (&reference.name, source.ty());
        let found = match self.property(source, reference) {
            Some(property) => Some(property),
            None => self.opposite(source, reference)?,
        };
        found.ok_or_else(|| {
            let error = self.source.error(word.at, format!("`{}` has no feature `{}`", self.name_of(ty), word.text));
            let (names, name) = (self.member_names(ty), &word.text);
            match self.subclass_with(ty, word) {
                _ if reference.qualifier.is_some() => {
                    error.with_help("the element at a position is `->at(1)`, counted from 1")
                }
                _ if names.contains(&&**name) => error.with_help(format!("to call an operation, write `{name}()`")),
                Some(class) => {
                    error.with_help(format!("`{0}` has it: write `oclAsType({0}).{name}`", self.metamodel[class].name))
                }
                None => error.with_suggestion(name, names),
            }
        })
    }

    fn subclass_with(&self, ty: &Type, word: &Word) -> Option<ClassId> {
        let mut subclasses =
            self.metamodel.layout(ty.class().or(self.metamodel.top().filter(|_| ty.is_object()))?).descendants.iter();
        subclasses
            .find(|&&class| self.metamodel[class].features.iter().any(|&id| word.is(&self.metamodel[id].name)))
            .copied()
    }

    /// The names of the features and operations of a type.
    pub(super) fn member_names<'t>(&'t self, ty: &'t Type) -> Vec<&'t str> {
        let features = ty.class().into_iter().flat_map(|class| &self.metamodel.layout(class).features);
        let definitions = self
            .environment
            .table
            .definitions
            .iter()
            .filter(|one| self.is_visible(one) && self.conforms(ty, &one.context));
        let library = Op::ALL.iter().filter(|op| !op.is_on_collection() && op.applies_to(ty)).map(|op| op.name());
        let parts = if let Type::Tuple(parts) = ty { &parts[..] } else { &[] };
        let names = features.map(|&feature| &*self.metamodel[feature].name).chain(parts.iter().map(|part| &*part.0));
        names
            .chain(definitions.map(|one| &*one.name))
            .chain(library)
            .chain(["oclIsKindOf", "oclIsTypeOf", "oclAsType"])
            .collect()
    }

    /// A feature, a tuple part or a `def:` of a single value.
    fn property(&self, source: &Expr, reference: &Reference) -> Option<Expr> {
        let word = Some(&reference.name).filter(|_| reference.qualifier.is_none())?;
        let ty = match &reference.prefix[..] {
            [] => source.ty().clone(),
            prefix => self
                .namespace
                .find_type(self.metamodel, prefix)
                .filter(|ty| ty.is_object() && self.conforms(source.ty(), ty))?,
        };
        let own = match &ty {
            Type::Class(class) => {
                let exact = self.metamodel.feature_named(*class, &word.text);
                let feature = exact.or_else(|| {
                    self.metamodel.layout(*class).features.iter().copied().find(|&id| word.is(&self.metamodel[id].name))
                });
                feature.map(|feature| source.navigate(self.metamodel, feature))
            }
            Type::Tuple(parts) => parts
                .iter()
                .find(|part| word.is(&part.0))
                .map(|(name, ty)| Expr::new(ExprKind::Part(source.clone(), name.clone()), ty.clone())),
            _ => None,
        };
        let library = || {
            let op = [Op::OclContainer, Op::OclContents, Op::TypeName]
                .into_iter()
                .find(|op| word.is(op.name()) && op.applies_to(&ty))?;
            (!matches!(ty, Type::Void | Type::Invalid)).then(|| source.call(self.metamodel, op, []))
        };
        own.or_else(|| self.defined(source, word, None)).or_else(library)
    }

    /// The way back along a reference that has no opposite.
    fn opposite(&self, source: &Expr, reference: &Reference) -> Result<Option<Expr>> {
        let (metamodel, word) = (self.metamodel, &reference.name);
        let leads_here = |&id: &FeatureId| {
            let feature = &metamodel[id];
            word.is(opposite_name(metamodel, id))
                && feature.opposite.is_none()
                && !feature.derived
                && reference.qualifier.as_ref().is_none_or(|qualifier| qualifier.is(&feature.name))
                && source
                    .ty()
                    .class()
                    .zip(feature.ty.class())
                    .is_some_and(|(class, target)| metamodel.conforms(class, target))
        };
        match metamodel.features().filter(leads_here).collect::<Vec<_>>()[..] {
            [] => Ok(None),
            [feature] => Ok(Some(Expr::new(ExprKind::Opposite(source.clone(), feature), self.opposite_type(feature)))),
            [feature, ..] => Err(self
                .source
                .error(word.at, format!("several references of `{}` lead here", word.text))
                .with_help(format!("name one, as in `{}[{}]`", word.text, metamodel[feature].name))),
        }
    }

    fn opposite_type(&self, id: FeatureId) -> Type {
        let feature = &self.metamodel[id];
        let detail =
            |key: &str| Annotation::find(&feature.annotations, ROLE_SOURCE, key).map(|detail| detail.value.as_str());
        let is_many = detail(ROLE_NAME).is_none() || detail("Property.oppositeUpper").is_some_and(|upper| upper != "1");
        if feature.containment || !is_many {
            return Type::Class(feature.owner);
        }
        let is_ordered = detail("Property.oppositeOrdered") == Some("true");
        let is_unique =
            detail("Property.oppositeUnique").map_or(detail(ROLE_NAME).is_some(), |unique| unique == "true");
        Type::collection(CollectionKind::new(is_ordered, is_unique), Type::Class(feature.owner))
    }
}
