//! Turning a claim into an equivalent one that makes a better demand.

use super::claim::{Claim, Group, Test, owned, path};
use super::reader::is_optional;
use crate::ecore::{ClassId, Metamodel};
use crate::ocl::{Expr, ExprKind, Type};

/// `claim` with "not A or B" as "if A, B", with pairwise keys as uniqueness, and without the guards that the
/// multiplicities make idle.
pub fn polish(metamodel: &Metamodel, context: ClassId, claim: Claim) -> Claim {
    let again = |claim| polish(metamodel, context, claim);
    match claim {
        Claim::All(parts) => Claim::join(true, parts.into_iter().map(again)),
        Claim::Any(parts) => {
            let (mut negative, mut rest): (Vec<_>, Vec<_>) =
                parts.into_iter().partition(|part| matches!(part, Claim::Test { holds: false, .. }));
            if negative.is_empty() {
                return Claim::Any(rest);
            }
            if rest.is_empty() {
                rest.extend(negative.pop());
            }
            again(Claim::given(negative.into_iter().map(flipped).collect(), Claim::join(false, rest)))
        }
        Claim::If(mut conditions, then) => {
            let then = again(*then);
            conditions.retain(|condition| !guards_required(metamodel, condition, &then));
            drop_implied_guards(&mut conditions);
            Claim::given(conditions, then)
        }
        Claim::Each(group, body) => {
            let body = again(*body);
            uniqueness(context, &group, &body).unwrap_or_else(|| Claim::Each(group, Box::new(body)))
        }
        other => other,
    }
}

fn flipped(claim: Claim) -> Claim {
    match claim {
        Claim::Test { subject, test, holds } => Claim::Test { subject, test, holds: !holds },
        other => other,
    }
}

/// The term that `condition` keeps `then` from reading when it is null.
pub fn guarded<'a>(condition: &'a Claim, then: &Claim) -> Option<&'a Expr> {
    match condition {
        Claim::Test { subject, test: Test::Defined, holds: true } if then.mentions(subject) => Some(subject),
        _ => None,
    }
}

/// Drops "has a mentor" from "has a mentor, and its mentor's age is less than 18".
pub fn drop_implied_guards(conditions: &mut Vec<Claim>) {
    let about: Vec<Expr> = conditions
        .iter()
        .filter_map(|condition| match condition {
            Claim::Test { subject, test, holds: true } if *test != Test::Defined => Some(subject.clone()),
            _ => None,
        })
        .collect();
    conditions.retain(|condition| match condition {
        Claim::Test { subject, test: Test::Defined, holds: true } => !about
            .iter()
            .any(|term| std::iter::successors(Some(term), |term| Some(owned(term)?.0)).any(|step| step == subject)),
        _ => true,
    });
}

fn guards_required(metamodel: &Metamodel, condition: &Claim, then: &Claim) -> bool {
    guarded(condition, then).and_then(owned).is_some_and(|(_, feature)| !is_optional(metamodel, feature))
}

/// Recognises "any two are the same or differ in a key", where the other of the two may be `self`.
fn uniqueness(context: ClassId, group: &Group, body: &Claim) -> Option<Claim> {
    let this = Expr::this(context);
    let (other, body) = match body {
        Claim::Each(inner, body) if is_same_group(group, inner) => (&inner.member, &**body),
        _ if *group.source.kind() == ExprKind::AllInstances(Type::Class(context)) && group.is_whole() => (&this, body),
        _ => return None,
    };
    let (conditions, then) =
        if let Claim::If(conditions, then) = body { (&conditions[..], &**then) } else { (&[][..], body) };
    let conclusions = then.clone().parts(false);
    let options = conditions.iter().map(|part| (part, false)).chain(conclusions.iter().map(|part| (part, true)));
    let (mut keys, mut allows_same) = (Vec::new(), false);
    for (option, sense) in options {
        let Claim::Test { subject, test: Test::Equals(values), holds } = option else { return None };
        let [value] = values.as_slice() else { return None };
        let (key, twin) = if path(subject).0 == &group.member { (subject, value) } else { (value, subject) };
        let ((start, steps), (twin_start, twin_steps)) = (path(key), path(twin));
        // The option must be "they are the same" or "their keys differ".
        if (start, twin_start) != (&group.member, other) || steps != twin_steps || (*holds == sense) != steps.is_empty()
        {
            return None;
        }
        if steps.is_empty() { allows_same = true } else { keys.push(key.clone()) }
    }
    (allows_same && !keys.is_empty()).then(|| Claim::Unique { group: group.clone(), keys, holds: true })
}

/// Whether two groups have the same members.
pub fn is_same_group(a: &Group, b: &Group) -> bool {
    a.source == b.source && a.kind == b.kind && a.filter.is_empty() && b.filter.is_empty()
}
