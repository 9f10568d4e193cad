//! Named groups of operands and results, and the types that they may have.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use smallvec::SmallVec;

use super::{OpDefinition, Property, Text};
use crate::{Attribute, Op, Type, ValueId};

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Count {
    One,
    Optional,
    Many,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Side {
    Operands,
    Results,
}

impl Side {
    pub const BOTH: [Self; 2] = [Self::Operands, Self::Results];

    /// The property that says how many values each group has.
    pub fn sizes_property(self) -> &'static str {
        ["operandSegmentSizes", "resultSegmentSizes"][self as usize]
    }

    pub fn of(self, op: Op<'_>) -> &[ValueId] {
        if self == Self::Operands { op.operands() } else { op.results() }
    }
}

#[derive(Clone)]
enum Accepted {
    Any,
    Exactly(Type),
    Where(Text, Arc<dyn Fn(&Type) -> bool + Send + Sync>),
}

/// How many values a group has, and of which types. It starts as one value.
#[derive(Clone)]
pub struct Constraint {
    accepted: Accepted,
    pub(crate) count: Count,
}

impl Constraint {
    /// Any type.
    pub fn any() -> Self {
        Self { accepted: Accepted::Any, count: Count::One }
    }

    /// Just this type, which a format need not show.
    pub fn exactly(ty: Type) -> Self {
        Self { accepted: Accepted::Exactly(ty), count: Count::One }
    }

    /// The types that `accepts` holds of. `description` is a phrase such as "a ranked memref".
    pub fn new(
        description: impl Into<Cow<'static, str>>,
        accepts: impl Fn(&Type) -> bool + Send + Sync + 'static,
    ) -> Self {
        Self { accepted: Accepted::Where(description.into(), Arc::new(accepts)), count: Count::One }
    }

    /// One such value, or none.
    pub fn optional(self) -> Self {
        Self { count: Count::Optional, ..self }
    }

    /// Any number of such values.
    pub fn many(self) -> Self {
        Self { count: Count::Many, ..self }
    }

    /// Whether a value of the group may have this type.
    #[doc(hidden)]
    pub fn accepts(&self, ty: &Type) -> bool {
        match &self.accepted {
            Accepted::Any => true,
            Accepted::Exactly(only) => only == ty,
            Accepted::Where(_, accepts) => accepts(ty),
        }
    }

    pub(crate) fn only_type(&self) -> Option<&Type> {
        let Accepted::Exactly(only) = &self.accepted else { return None };
        Some(only)
    }

    pub(crate) fn describe_type(&self) -> String {
        match &self.accepted {
            Accepted::Any => "any type".into(),
            Accepted::Exactly(only) => format!("`{only}`"),
            Accepted::Where(description, _) => description.to_string(),
        }
    }

    pub(crate) fn describe(&self) -> String {
        let count = ["", ", optional", ", any number"][self.count as usize];
        self.describe_type() + count
    }
}

#[derive(Clone)]
pub(crate) struct Group {
    pub name: Text,
    pub constraint: Constraint,
}

#[derive(Clone, Default)]
pub(crate) struct Groups {
    pub list: Vec<Group>,
    /// Whether a property holds their sizes.
    pub is_sized: bool,
}

pub(crate) type Ranges = SmallVec<[Range<usize>; 6]>;

impl Groups {
    /// The positions of each group among `total` values, if they add up.
    pub fn ranges(&self, total: usize, sizes: Option<&Attribute>) -> Option<Ranges> {
        let singles = self.list.iter().filter(|group| group.constraint.count == Count::One).count();
        let listed = if self.is_sized { sizes?.as_integer_array(32)? } else { Vec::new() };
        (!self.is_sized || listed.len() == self.list.len()).then_some(())?;
        let (mut ranges, mut start) = (Ranges::new(), 0);
        for (position, group) in self.list.iter().enumerate() {
            let count = group.constraint.count;
            let size = match listed.get(position) {
                Some(&size) => usize::try_from(size).ok()?,
                None if count == Count::One => 1,
                None => total.checked_sub(singles)?,
            };
            (count == Count::Many || size == 1 || size == 0 && count == Count::Optional).then_some(())?;
            ranges.push(start..start + size);
            start += size;
        }
        (start == total).then_some(ranges)
    }
}

type Derivation = dyn Fn(&Type) -> Option<Type> + Send + Sync;

/// The type of one group follows from that of another, or of a property.
#[derive(Clone)]
pub(crate) struct Relation {
    pub target: Text,
    pub source: Text,
    /// `None` if the types are the same, so that either follows from the other.
    pub derive: Option<Arc<Derivation>>,
}

impl OpDefinition {
    fn group(mut self, side: Side, name: Text, constraint: Constraint) -> Self {
        let groups = &mut self.groups[side as usize];
        groups.list.push(Group { name, constraint });
        let with = |count| groups.list.iter().filter(|group| group.constraint.count == count).count();
        let (one, optional, many) = (with(Count::One), with(Count::Optional), with(Count::Many));
        self.counts[side as usize] = one..if many > 0 { usize::MAX } else { one + optional + 1 };
        if optional + many < 2 || std::mem::replace(&mut groups.is_sized, true) {
            return self;
        }
        self.property(side.sizes_property(), Property::integers(32))
    }

    /// One more group of operands. Once two vary in size, the op has the property `operandSegmentSizes`.
    pub fn operand(self, name: impl Into<Cow<'static, str>>, constraint: Constraint) -> Self {
        self.group(Side::Operands, name.into(), constraint)
    }

    /// One more group of results. Once two vary in size, the op has the property `resultSegmentSizes`.
    pub fn result(self, name: impl Into<Cow<'static, str>>, constraint: Constraint) -> Self {
        self.group(Side::Results, name.into(), constraint)
    }

    /// All values of these groups have one type. So has a property that is named here.
    pub fn same_type(mut self, names: &[impl Clone + Into<Cow<'static, str>>]) -> Self {
        let Some(first) = names.first() else { return self };
        let relation =
            |name: &_| Relation { target: Clone::clone(name), source: first.clone().into(), derive: None };
        self.relations.extend(names.iter().map(|name| relation(&name.clone().into())));
        self
    }

    /// The values of the group `target` have the type that `derive` makes of that of `source`, which is a
    /// group or a property. A format then need not show it.
    pub fn derived_type(
        mut self,
        target: impl Into<Cow<'static, str>>,
        source: impl Into<Cow<'static, str>>,
        derive: impl Fn(&Type) -> Option<Type> + Send + Sync + 'static,
    ) -> Self {
        self.relations.push(Relation {
            target: target.into(),
            source: source.into(),
            derive: Some(Arc::new(derive)),
        });
        self
    }

    pub(crate) fn find_group(&self, name: &str) -> Option<(Side, usize)> {
        let on =
            |side: Side| Some((side, self.groups[side as usize].list.iter().position(|it| it.name == name)?));
        Side::BOTH.into_iter().find_map(on)
    }

    pub(crate) fn ranges(&self, side: Side, op: Op) -> Option<Ranges> {
        let groups = &self.groups[side as usize];
        groups
            .ranges(side.of(op).len(), groups.is_sized.then(|| op.property(side.sizes_property())).flatten())
    }
}

impl<'m> Op<'m> {
    /// The operands or results of the group called `name`. None if there is no such group, or the op is
    /// malformed.
    pub fn group(self, name: &str) -> &'m [ValueId] {
        self.locate(name).map_or(&[], |(side, range)| &side.of(self)[range])
    }

    /// The value of a group that has one. Panics if it has none.
    #[track_caller]
    pub fn value(self, name: &str) -> ValueId {
        *self.group(name).first().expect("the op is valid, and has a value of this name")
    }

    /// The positions of the operands of the group called `name`.
    #[doc(hidden)]
    pub fn operand_range(self, name: &str) -> Option<Range<usize>> {
        self.locate(name).filter(|(side, _)| *side == Side::Operands).map(|(_, range)| range)
    }

    fn locate(self, name: &str) -> Option<(Side, Range<usize>)> {
        let definition = self.definition()?;
        let (side, position) = definition.find_group(name)?;
        Some((side, definition.ranges(side, self)?.swap_remove(position)))
    }
}
