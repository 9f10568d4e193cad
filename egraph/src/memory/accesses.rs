//! Walks a function, and drops the loads whose values are known and the writes that change nothing
//! or that nothing reads.

use egret_rules::{Home, Inst, InstKind, Role, Type, ValueId};
use rustc_hash::FxHashMap;

use super::bytes;
use super::cells::{Cells, Content, Source, stored_in_each};
use super::places::{Places, Span};
use crate::control::Draft;

/// The oldest write that may yet turn out unread is forgotten for one more than this.
const MAX_UNREAD: usize = 16;

/// No load is made a phi of more stored values than this.
const MAX_EDGES: usize = 8;

pub(super) struct Walk<'a, 'd> {
    pub draft: &'a mut Draft<'d>,
    pub places: &'a Places,
    pub block: u32,
    /// Of the instruction that is being visited.
    pub position: usize,
    pub cells: Cells,
    /// The writes of this block that nothing may have read so far.
    unread: Vec<(Span, ValueId)>,
    /// The last instruction of this block that has an effect or allocates.
    pub last_effect: Option<ValueId>,
    /// The last of those that is no store, and so may use the top of the stack.
    pub last_on_stack: Option<ValueId>,
    /// Those that this walk has made, by their object and offset.
    pub constant_addresses: FxHashMap<(ValueId, i64), ValueId>,
    on_exit: Vec<Option<Cells>>,
}

impl<'a, 'd> Walk<'a, 'd> {
    pub fn new(draft: &'a mut Draft<'d>, places: &'a Places) -> Self {
        let on_exit = vec![None; draft.body.blocks.len()];
        let (block, position, cells, unread, last_effect, last_on_stack, constant_addresses) =
            Default::default();
        Self {
            draft,
            places,
            block,
            position,
            cells,
            unread,
            last_effect,
            last_on_stack,
            constant_addresses,
            on_exit,
        }
    }

    pub fn run(mut self) {
        let flow = self.draft.flow;
        for &block in flow.dominators.preorder() {
            (self.block, self.cells) = (block, self.on_entry(block));
            (self.last_effect, self.last_on_stack) = (None, None);
            self.unread.clear();
            for position in 0..self.draft.listed(block).len() {
                let value = self.draft.listed(block)[position];
                if self.draft.block_of(value).is_some() {
                    self.position = position;
                    self.visit(value);
                }
            }
            self.on_exit[block as usize] = Some(std::mem::take(&mut self.cells));
        }
    }

    /// The cells at the end of each predecessor; `None` for one that is still to come.
    fn incoming(&self, block: u32) -> impl Iterator<Item = Option<&Cells>> {
        self.draft.predecessors[block as usize].iter().map(|&from| self.on_exit[from as usize].as_ref())
    }

    fn on_entry(&self, block: u32) -> Cells {
        let (flow, mut incoming) = (self.draft.flow, self.incoming(block));
        let meet = |mut all: Cells, one: Option<&Cells>| one.map(|one| all.meet(one)).map(|()| all);
        let met = incoming.next().flatten().cloned().and_then(|first| incoming.try_fold(first, meet));
        let above = || {
            let parent =
                flow.dominators.parent(block).filter(|_| flow.is_quiet_above(self.draft.body, block))?;
            self.on_exit[parent as usize].clone()
        };
        met.or_else(above).unwrap_or_default()
    }

    fn visit(&mut self, value: ValueId) {
        let (kind, role) = (self.draft.body[value].kind, self.draft.body[value].role);
        match (kind, role) {
            (InstKind::Load, _) => self.load(value),
            (InstKind::Store, _) => self.store(value),
            (InstKind::Op(_) | InstKind::Pure(_), Role::Unknown | Role::Step(_)) => {
                _ = self.simplify_address(value)
            }
            (InstKind::Phi | InstKind::Lanes(_) | InstKind::Branch, _)
            | (_, Role::Plain | Role::FromNumber) => {}
            (InstKind::Assume, _) if self.draft.bits(self.draft.operand(value, 0)) == Some(1) => {
                self.draft.erase(value, "assumption-of-true")
            }
            (InstKind::Assume, _) => {}
            (InstKind::Return, _) => self.leave(),
            (_, Role::Copy | Role::Fill) => self.copy_or_fill(value),
            (_, Role::Begin | Role::End | Role::Free) => self.begin_or_end(value),
            (_, Role::SaveStack) => {}
            (_, Role::RestoreStack) if self.restore_stack(value).is_some() => {}
            (_, Role::Routine(routine)) if self.fold_call(value, routine).is_some() => {}
            _ => self.unknown(value),
        }
        let is_effect = !kind.is_removable() || kind == InstKind::Unique;
        if is_effect && self.draft.block_of(value).is_some() {
            self.last_effect = Some(value);
            self.last_on_stack = (kind != InstKind::Store).then_some(value).or(self.last_on_stack);
        }
    }

    /// It may read all but the private objects, or not come back.
    fn unknown(&mut self, value: ValueId) {
        let (draft, places) = (&*self.draft, self.places);
        if draft.object(value).is_none_or(|object| object.home != Home::Stack) {
            self.unread.retain(|(span, _)| places.is_private(draft, span.place.root));
        }
        if draft.body[value].kind.writes() {
            self.cells.forget(|span| !places.is_private(draft, span.place.root));
        }
    }

    pub fn span(&self, pointer: ValueId, size: Option<u64>) -> Span {
        Span { place: self.places.of(self.draft, pointer), size }
    }

    fn typed_span(&self, pointer: ValueId, ty: Type) -> Span {
        self.span(pointer, self.draft.body.storage.size_of(ty))
    }

    pub fn content(&self, pointer: ValueId, ty: Type) -> Option<Content> {
        let (draft, span) = (&*self.draft, self.typed_span(pointer, ty));
        let fixed = bytes::data(draft, span.place)
            .and_then(|data| bytes::constant(draft, ty, |at| *data.get(at as usize)?));
        fixed.map(Content::Constant).or_else(|| self.cells.content(draft, &span, ty))
    }

    /// The value of `load`, which finds `content`.
    fn value_of(&mut self, content: Content, load: ValueId) -> ValueId {
        match content {
            Content::Value(value, source) => {
                if source == Source::Loaded {
                    self.draft.body.merge(value, load);
                }
                value
            }
            Content::Constant(inst) => self.draft.outside(inst),
            Content::Cast(inst) => self.draft.insert(inst, (self.block, load), load),
        }
    }

    fn load(&mut self, load: ValueId) {
        let (pointer, ty) = (self.draft.operand(load, 0), self.draft.body[load].ty);
        let span = self.typed_span(pointer, ty);
        let is_dearer = |it: &Content| matches!(it, Content::Cast(cast) if self.draft.strategy.cost_of(self.draft.body, cast) > self.draft.cost(load));
        if let Some(content) = self.content(pointer, ty).filter(|it| !is_dearer(it)) {
            let value = self.value_of(content, load);
            self.draft.replace(load, value, "load-of-known-value");
        } else if self.load_of_either(load, pointer).or_else(|| self.load_after_join(load, &span)).is_none() {
            self.read(&span);
            self.cells.learn(span, load, Source::Loaded);
        }
    }

    /// A load from one of two places that both hold a known value is one of those values.
    fn load_of_either(&mut self, load: ValueId, pointer: ValueId) -> Option<()> {
        let (select, ty) = (self.draft.ops.select, self.draft.body[load].ty);
        (self.draft.is_op(pointer, select) && self.draft.uses(pointer) == 1 && ty.shape == 0).then_some(())?;
        let content = |arm| {
            self.content(self.draft.operand(pointer, arm), ty).filter(|it| !matches!(it, Content::Cast(_)))
        };
        let [yes, no] = [content(1)?, content(2)?].map(|content| self.value_of(content, load));
        let either = Inst::new(InstKind::Op(select), ty, [self.draft.operand(pointer, 0), yes, no]);
        self.draft.rewrite(load, self.block, either, "load-of-either-value");
        Some(())
    }

    /// A private object that each predecessor has just stored to holds a phi, and may then go.
    fn load_after_join(&mut self, load: ValueId, span: &Span) -> Option<()> {
        let edges = self.draft.predecessors[self.block as usize].len();
        let is_fresh = self.last_effect.is_none() && self.places.is_private(self.draft, span.place.root);
        (is_fresh && (2..=MAX_EDGES).contains(&edges) && self.draft.is_above(span.place.base, self.block))
            .then_some(())?;
        let stored = stored_in_each(self.draft, self.incoming(self.block), span, self.draft.body[load].ty)?;
        let phi = self.draft.phi(self.block, stored, load);
        self.draft.replace(load, phi, "load-of-stored-values");
        self.cells.learn(*span, phi, Source::Stored);
        Some(())
    }

    pub fn store(&mut self, store: ValueId) {
        let (value, pointer) = (self.draft.operand(store, 0), self.draft.operand(store, 1));
        let inst = &self.draft.body[value];
        let span = self.typed_span(pointer, inst.ty);
        let is_there = match self.cells.content(self.draft, &span, inst.ty) {
            Some(Content::Value(known, _)) => known == value,
            Some(Content::Constant(known)) => known.kind == inst.kind && known.lanes().is_none(),
            _ => false,
        };
        // A store to poison or to null is how a program says that it is undefined.
        let is_mark =
            matches!(self.draft.body[pointer].kind, InstKind::Poison | InstKind::Null | InstKind::Undef);
        if is_there || inst.kind == InstKind::Poison && !is_mark || self.is_constant(&span) {
            return self.draft.erase(store, "write-changes-nothing");
        }
        self.write(span, store);
        self.cells.learn(span, value, Source::Stored);
    }

    pub fn is_constant(&self, span: &Span) -> bool {
        self.draft.object(span.place.root).is_some_and(|object| object.is_constant)
    }

    pub fn read(&mut self, span: &Span) {
        self.unread.retain(|(written, _)| !self.places.may_overlap(self.draft, written, span));
    }

    pub fn write(&mut self, span: Span, writer: ValueId) {
        self.erase_unread(|_, earlier| span.position_of(earlier).is_some());
        self.cells.forget(|known| self.places.may_overlap(self.draft, known, &span));
        if self.unread.len() == MAX_UNREAD {
            self.unread.remove(0);
        }
        self.unread.push((span, writer));
    }

    fn erase_unread(&mut self, is_lost: impl Fn(&Draft, &Span) -> bool) {
        self.unread.retain(|(span, writer)| {
            let is_lost = is_lost(self.draft, span);
            is_lost.then(|| self.draft.erase(*writer, "write-never-read")).is_none()
        });
    }

    fn leave(&mut self) {
        self.erase_unread(|draft, span| {
            draft.object(span.place.root).is_some_and(|it| it.home == Home::Stack)
        });
        self.drop_last_restore();
    }

    fn begin_or_end(&mut self, marker: ValueId) {
        let (pointer, role) = (self.draft.operand(marker, 0), self.draft.body[marker].role);
        if role == Role::Free && self.draft.body[pointer].kind == InstKind::Null {
            return self.draft.erase(marker, "free-of-null");
        }
        let whole = self.span(pointer, None);
        if role != Role::Begin
            && self.draft.object(pointer).is_some_and(|it| matches!(it.home, Home::Stack | Home::Heap))
        {
            self.erase_unread(|_, span| span.place.root == pointer);
        }
        self.read(&whole);
        self.cells.forget(|known| self.places.may_overlap(self.draft, known, &whole));
        if role == Role::Free {
            self.unknown(marker);
        }
        self.drop_empty_life(marker, pointer);
    }
}
