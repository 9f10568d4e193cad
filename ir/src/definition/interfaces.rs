//! Interfaces: data or code that an op offers to passes, found by its Rust type.

use std::any::Any;
use std::borrow::Cow;
use std::sync::Arc;

use super::{OpDefinition, Traits};
use crate::{Builder, Op, OpId, Step, ValueId};

/// What an op does to the memory that a value refers to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Effect {
    /// It reads there.
    Read(ValueId),
    /// It writes there.
    Write(ValueId),
    /// Its result is fresh memory.
    Allocate(ValueId),
    /// It frees the memory.
    Free(ValueId),
}

type ListEffects = dyn Fn(Op, &mut Vec<Effect>) + Send + Sync;

pub(crate) struct Effects(Box<ListEffects>);

type Simplify = dyn Fn(&mut Builder, OpId) -> Step + Send + Sync;

/// The interface of ops that can simplify themselves: their folders and canonical forms.
pub struct Canonicalizer(Box<Simplify>);

impl Canonicalizer {
    /// `simplify` runs as in [`crate::Module::rewrite`], after the ops inside. It builds nothing if it
    /// keeps the op, and repeating it must come to an end.
    pub fn new(simplify: impl Fn(&mut Builder, OpId) -> Step + Send + Sync + 'static) -> Self {
        Self(Box::new(simplify))
    }

    /// Tries it on `op`.
    pub fn apply(&self, builder: &mut Builder, op: OpId) -> Step {
        (self.0)(builder, op)
    }
}

impl OpDefinition {
    /// One more interface. It may have several of one type.
    pub fn with(mut self, interface: impl Any + Send + Sync) -> Self {
        self.interfaces.push(Arc::new(interface));
        self
    }

    /// Its interfaces of the type `T`, in the order they were added.
    pub fn interfaces<T: Any>(&self) -> impl Iterator<Item = &T> {
        self.interfaces.iter().filter_map(|interface| interface.downcast_ref())
    }

    /// One more [`Canonicalizer`].
    pub fn canonicalizer(
        self,
        simplify: impl Fn(&mut Builder, OpId) -> Step + Send + Sync + 'static,
    ) -> Self {
        self.with(Canonicalizer::new(simplify))
    }

    /// It has `effect`, such as [`Effect::Read`], on each value of `group`. An op that declares effects
    /// has no others.
    pub fn effect(self, effect: fn(ValueId) -> Effect, group: impl Into<Cow<'static, str>>) -> Self {
        let group = group.into();
        self.effects(move |op, all| all.extend(op.group(&group).iter().copied().map(effect)))
    }

    /// Like [`Self::effect`], for effects that depend on the op. `list` adds them.
    pub fn effects(self, list: impl Fn(Op, &mut Vec<Effect>) + Send + Sync + 'static) -> Self {
        self.with(Effects(Box::new(list)))
    }
}

impl<'m> Op<'m> {
    /// Its interfaces of the type `T`.
    pub fn interfaces<T: Any>(self) -> impl Iterator<Item = &'m T> {
        self.definition().into_iter().flat_map(OpDefinition::interfaces)
    }

    /// The last of its interfaces of the type `T`, so that one attached later overrides the others.
    pub fn interface<T: Any>(self) -> Option<&'m T> {
        self.interfaces().last()
    }

    /// What it does to memory itself, apart from the ops inside it. `None` if it may do anything.
    pub fn effects(self) -> Option<Vec<Effect>> {
        let mut is_known = self.traits().intersects(Traits::PURE | Traits::NO_MEMORY_EFFECT);
        let mut all = Vec::new();
        for Effects(list) in self.interfaces() {
            list(self, &mut all);
            is_known = true;
        }
        is_known.then_some(all)
    }
}
