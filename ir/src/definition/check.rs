//! Checks an op against its definition, and a definition against itself.

use super::{OpDefinition, Relation, Side, Syntax};
use crate::{Op, Type};

type Checked = Result<(), String>;

impl OpDefinition {
    /// Checks that its names are distinct and mean something, and that its format can be read back.
    #[doc(hidden)]
    pub fn validate(&self) -> Result<(), String> {
        let groups = self.groups.iter().flat_map(|groups| &groups.list).map(|group| &group.name);
        let places = self.regions.iter().chain(&self.successors).map(|(name, _)| name);
        let mut names: Vec<_> =
            groups.chain(places).chain(self.properties.iter().map(|(name, _)| name)).collect();
        names.sort();
        if let Some(pair) = names.windows(2).find(|pair| pair[0] == pair[1]) {
            return Err(format!("`{}` is declared twice", pair[0]));
        }
        let mut related = self.relations.iter().flat_map(|relation| [&relation.target, &relation.source]);
        let mut passed = self.successors.iter().filter_map(|(_, group)| group.as_ref());
        let unknown = related
            .find(|name| self.find_group(name).is_none() && !self.has_property(name))
            .or(passed.find(|name| !matches!(self.find_group(name), Some((Side::Operands, _)))));
        match (unknown, &self.syntax) {
            (Some(name), _) => Err(format!("`{name}` is not declared")),
            (None, Some(Syntax::Format(format))) => format.compiled(self).map(drop).map_err(str::to_owned),
            _ => Ok(()),
        }
    }

    /// Checks `op` on its own.
    pub(crate) fn check(&self, op: Op) -> Checked {
        self.check_counts(op)?;
        self.check_properties(op)?;
        Side::BOTH.into_iter().try_for_each(|side| self.check_groups(op, side))?;
        self.relations.iter().try_for_each(|relation| check_relation(op, relation))?;
        self.check_regions(op)?;
        self.verify.iter().try_for_each(|verify| verify(op))
    }

    fn check_counts(&self, op: Op) -> Checked {
        let actual = [op.operands().len(), op.results().len(), op.regions().len(), op.successors().len()];
        let nouns = ["operand", "result", "region", "successor"];
        for ((allowed, actual), noun) in self.counts.iter().zip(actual).zip(nouns) {
            if !allowed.contains(&actual) {
                let (bound, count) = match allowed.len() {
                    1 => ("", allowed.start),
                    _ if actual < allowed.start => ("at least ", allowed.start),
                    _ => ("at most ", allowed.end.saturating_sub(1)),
                };
                let plural = if count == 1 { "" } else { "s" };
                return Err(format!("needs {bound}{count} {noun}{plural}, but has {actual}"));
            }
        }
        Ok(())
    }

    fn check_properties(&self, op: Op) -> Checked {
        if op.all_properties().is_some_and(|properties| properties.as_dictionary().is_none()) {
            return Err("needs its properties in a dictionary".into());
        }
        for (name, property) in &self.properties {
            match op.property(name) {
                None if property.is_required => return Err(format!("needs the property `{name}`")),
                Some(value) if !property.accepts(value) => {
                    let wanted = if property.description.is_empty() { "" } else { "; it takes " };
                    return Err(format!(
                        "cannot have `{value}` as its `{name}`{wanted}{}",
                        property.description
                    ));
                }
                _ => {}
            }
        }
        Ok(())
    }

    fn check_groups(&self, op: Op, side: Side) -> Checked {
        let groups = &self.groups[side as usize].list;
        if groups.is_empty() {
            return Ok(());
        }
        let undivided =
            || format!("needs `{}` to divide its values into {} groups", side.sizes_property(), groups.len());
        for (group, range) in groups.iter().zip(self.ranges(side, op).ok_or_else(undivided)?) {
            if let Some(ty) =
                op.module().types_of(&side.of(op)[range]).find(|ty| !group.constraint.accepts(ty))
            {
                let wanted = group.constraint.describe_type();
                return Err(format!("needs {wanted} as its `{}`, but has `{ty}`", group.name));
            }
        }
        Ok(())
    }

    fn check_regions(&self, op: Op) -> Checked {
        let module = op.module();
        for ((name, terminator), &region) in self.regions.iter().zip(op.regions()) {
            let Some(terminator) = terminator else { continue };
            let ends_well = |block| module.last_op(block).is_some_and(|last| last.name() == terminator);
            if !matches!(*module.blocks(region), [block] if ends_well(block)) {
                return Err(format!("needs its `{name}` to be one block that ends in `{terminator}`"));
            }
        }
        Ok(())
    }
}

fn types_named<'m>(op: Op<'m>, name: &str) -> impl Iterator<Item = &'m Type> {
    let held = op.property(name).and_then(|value| value.ty().or(value.as_type()));
    op.module().types_of(op.group(name)).chain(held)
}

fn check_relation(op: Op, Relation { target, source, derive }: &Relation) -> Checked {
    let Some(given) = types_named(op, source).next() else { return Ok(()) };
    let derived = derive.as_ref().map(|derive| derive(given).ok_or(())).transpose();
    let derived = derived.map_err(|()| format!("cannot have `{given}` as the type of its `{source}`"))?;
    let wanted = derived.as_ref().unwrap_or(given);
    match types_named(op, target).find(|&ty| ty != wanted) {
        Some(ty) => {
            Err(format!("needs `{wanted}` as its `{target}`, to go with its `{source}`, but has `{ty}`"))
        }
        None => Ok(()),
    }
}
