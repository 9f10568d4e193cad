//! All that a match looks at, and the views that let one pattern stand for several ops.

use std::cell::RefCell;

use egret_rules::{Flags, InstKind, Library, OpId, Scalar, Term, TermKind, Type, ValueId};
use smallvec::SmallVec;

use super::conditions::Conditions;
use super::index::{Directed, DirectedRule};
use super::instance::Instance;
use super::matching::{self, Match};
use crate::analysis::OpAnalysis;
use crate::program::Program;

/// What a term of a pattern is laid over.
#[derive(Clone, Copy)]
pub(super) enum Subject {
    Value(ValueId),
    /// A constant that only a view has.
    Constant(u128, Scalar),
}

/// An instruction as an op that refines it, or as itself.
#[derive(Clone)]
pub(super) struct View {
    pub flags: Flags,
    pub operands: SmallVec<[Subject; 3]>,
}

type Views = SmallVec<[View; 2]>;

/// A value, the op that it is to be seen as, and through how many views.
type Viewpoint = (ValueId, OpId, usize);

/// A function at one instruction. It does not change while the scene lasts.
pub(super) struct Scene<'a> {
    pub program: &'a Program<'a>,
    pub library: &'a Library,
    pub analyses: &'a [OpAnalysis<'a>],
    pub rules: &'a Directed<'a>,
    pub conditions: &'a Conditions<'a>,
    pub known_views: RefCell<Vec<(Viewpoint, Views)>>,
}

impl Scene<'_> {
    /// The ways to see `value` as `shown`, through at most `depth` views.
    pub fn views(&self, value: ValueId, shown: OpId, depth: usize) -> Views {
        let (inst, mut views) = (self.program.meaning(value), Views::new());
        let InstKind::Op(op) = inst.kind else { return views };
        if op == shown {
            let operands = inst.operands.iter().map(|&it| Subject::Value(self.program.body.resolve(it)));
            views.push(View { flags: inst.flags, operands: operands.collect() });
        } else if depth > 0 && self.rules.may_show(op, shown) {
            let key = (value, shown, depth);
            if let Some((_, known)) = self.known_views.borrow().iter().find(|it| it.0 == key) {
                return known.clone();
            }
            let could_match = |rule: &&DirectedRule| {
                rule.proved.rule().outline().root.is_some_and(|it| self.rules.may_show(op, it))
            };
            for rule in self.rules.views(shown).filter(could_match) {
                matching::search(self, rule, value, depth - 1, &mut |found| {
                    views.extend(self.view(rule, found));
                    None::<()>
                });
            }
            self.known_views.borrow_mut().push((key, views.clone()));
        }
        views
    }

    fn view(&self, rule: &DirectedRule, found: &Match) -> Option<View> {
        let instance = Instance::new(self, rule, found)?;
        let TermKind::Op { flags, operands, .. } = &instance.rule.right().kind else { return None };
        let subject = |term: &Term| match &term.kind {
            TermKind::Variable(number) => found.value(*number).map(Subject::Value),
            TermKind::Constant(expr) => {
                let Type { scalar, .. } = instance.ty(term.sort);
                Some(Subject::Constant(instance.evaluate(expr)?, scalar))
            }
            _ => None,
        };
        let operands = operands.iter().map(subject).collect::<Option<_>>()?;
        Some(View { flags: instance.flags(flags)?, operands })
    }
}
