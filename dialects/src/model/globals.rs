//! Tells apart globals of one name that two modules define differently.

use std::hash::{DefaultHasher, Hash, Hasher};

use egret_ir::{Module, Op, OpId, Outline, PrintOptions, Traits};
use rustc_hash::{FxHashMap, FxHashSet};

pub(super) struct Globals<'m> {
    /// By symbol table and name. Functions are left out, since each is compared by itself.
    named: FxHashMap<(OpId, &'m str), Op<'m>>,
    digests: FxHashMap<OpId, u64>,
}

impl<'m> Globals<'m> {
    pub fn new(module: &'m Module) -> Self {
        let all = module.walk(module.root()).filter(|op| !op.traits().contains(Traits::FUNCTION_LIKE));
        let named = all.filter_map(|op| Some(((op.parent()?.id(), op.symbol_name()?), op))).collect();
        Self { named, digests: FxHashMap::default() }
    }

    fn named_by(&self, user: Op<'m>) -> Vec<Op<'m>> {
        let table = user.ancestors().find(|op| op.traits().contains(Traits::SYMBOL_TABLE));
        let names = user.properties().iter().chain(user.attributes()).filter_map(|it| it.1.as_symbol());
        names.filter_map(|name| self.named.get(&(table?.id(), name)).copied()).collect()
    }

    /// A digest of each global that `user` names, or that the initial value of such a one does.
    pub fn digests(&mut self, user: Op<'m>, outline: &Outline) -> Vec<u64> {
        let (module, mut pending) = (user.module(), self.named_by(user));
        let (mut seen, mut all) = (FxHashSet::default(), Vec::new());
        while let Some(global) = pending.pop() {
            if !seen.insert(global.id()) {
                continue;
            }
            pending.extend(module.walk(global.id()).flat_map(|op| self.named_by(op)));
            all.push(*self.digests.entry(global.id()).or_insert_with(|| {
                let options = PrintOptions::GENERIC.with_inline_maps(true);
                let mut hasher = DefaultHasher::new();
                outline.self_contained(module.fork(&[global.id()]).print(options)).hash(&mut hasher);
                hasher.finish()
            }));
        }
        all
    }
}
