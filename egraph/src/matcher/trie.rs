//! Compiles left sides into a trie.
//!
//! Register 0 holds the root. Matching an op puts its operands into the next free registers, so
//! rules that take the same path agree on what each register holds.
//!
//! The trie below an op is built when the op first turns up at a root, from the rules' outlines. A rule
//! itself is read and laid out when its shape first fits. So a rule that cannot match costs next to nothing.

use std::ops::Deref;
use std::sync::OnceLock;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use egret_rules::{
    Expr, ExprKind, Flags, Input, Library, OpId, Piece, ProvedRule, Rule, Scalar, Sort, Term, TermKind,
};
use smallvec::SmallVec;

pub(super) type Register = u8;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Test {
    AnyConstant(Register),
    /// The constant with this high and low half, wrapped to its width.
    Literal(Register, [u64; 2]),
    Poison(Register),
    Same(Register, Register),
}

/// Most lists have one entry, which is kept in place so that a step reads no other memory.
#[derive(Default)]
pub(super) struct State {
    /// The rules whose pattern ends here.
    pub accepts: SmallVec<[u32; 4]>,
    pub tests: SmallVec<[(Test, u32); 1]>,
    /// For a register, the next state by the op found in it.
    pub switches: SmallVec<[(Register, Cases); 1]>,
}

type Cases = SmallVec<[(OpId, u32); 2]>;

/// What a pattern asks of the flags of one op.
pub(crate) struct FlagDemand {
    pub register: Register,
    pub required: Flags,
    /// The flags that the rule requires or binds. Any other is dropped, which is a refinement.
    pub mentioned: Flags,
}

pub(crate) struct CompiledRule<'a> {
    pub proved: ProvedRule<'a>,
    /// Its position among the engine's rules.
    pub number: usize,
    library: &'a Library,
    layout: OnceLock<Box<Layout>>,
}

impl Deref for CompiledRule<'_> {
    type Target = Layout;

    #[inline]
    fn deref(&self) -> &Layout {
        self.layout.get_or_init(|| Box::new(Layout::new(self.library, self.proved.rule())))
    }
}

/// Where a match has the parts of its rule.
pub(crate) struct Layout {
    /// The term in each register.
    pub terms: Vec<Term>,
    /// For each variable, its register and, for a flag variable, its flag.
    pub variables: Vec<(Register, Flags)>,
    pub flags: Vec<FlagDemand>,
    /// For each type variable, the first register that has it.
    pub type_sources: Vec<Option<Register>>,
    /// The other registers, with their types.
    pub type_checks: Vec<(Register, Sort)>,
    /// Whether the pattern has a free choice, beneath which nothing may be refined.
    pub needs_exact: bool,
    /// Some types at which the right side was found well typed, packed. 0 is none.
    well_typed: [AtomicU64; 8],
}

impl Layout {
    fn new(library: &Library, rule: &Rule) -> Self {
        let terms: Vec<Term> = rule.left().breadth_first().into_iter().cloned().collect();
        let (mut variables, mut flags) = (vec![None; rule.variables().len()], Vec::new());
        for (register, term) in terms.iter().enumerate().map(|(at, term)| (at as Register, term)) {
            let mut bind = |number: usize, flag| _ = variables[number].get_or_insert((register, flag));
            match &term.kind {
                TermKind::Variable(number)
                | TermKind::Constant(Expr { kind: ExprKind::Input(Input::Variable(number)), .. }) => {
                    bind(*number, 0)
                }
                TermKind::Op { flags: settings, .. } => {
                    let mut demand = FlagDemand { register, required: 0, mentioned: 0 };
                    for (flag, set) in settings {
                        demand.mentioned |= 1 << flag;
                        match set.kind {
                            ExprKind::Input(Input::Variable(number)) => {
                                variables[number] = Some((register, 1 << flag))
                            }
                            _ => demand.required |= 1 << flag,
                        }
                    }
                    flags.push(demand);
                }
                _ => {}
            }
        }
        let needs_exact = !rule.choices(library).is_empty();
        let variables =
            variables.into_iter().map(|it| it.expect("the left side binds every variable")).collect();
        let sorts = || (0..).zip(terms.iter().map(|term| term.sort));
        let source = |number| sorts().find(|it| it.1 == Sort::Variable(number)).map(|it| it.0);
        let type_sources: Vec<_> = (0..rule.type_variables().len() as u16).map(source).collect();
        let type_checks = sorts().filter(|it| !type_sources.contains(&Some(it.0))).collect();
        Self {
            terms,
            variables,
            flags,
            type_sources,
            type_checks,
            needs_exact,
            well_typed: Default::default(),
        }
    }
}

impl CompiledRule<'_> {
    pub fn is_well_typed(&self, library: &Library, types: &[Scalar]) -> bool {
        let check = || self.proved.rule().right().is_well_typed(library, types);
        let pack = |all: u64, ty: &Scalar| match *ty {
            Scalar::Int(width) => Some(all << 8 | u64::from(u8::try_from(width).ok()?)),
            Scalar::Pointer => Some(all << 8),
            _ => None,
        };
        let Some(key) = types.iter().try_fold(1, pack) else { return check() };
        let slot = &self.well_typed[(key.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 61) as usize];
        slot.load(Relaxed) == key || check().then(|| slot.store(key, Relaxed)).is_some()
    }
}

pub(crate) struct Matcher<'a> {
    library: &'a Library,
    /// By op: the rules that have it at their root, and their trie.
    roots: Vec<(Vec<u32>, OnceLock<Trie>)>,
    pub rules: Vec<CompiledRule<'a>>,
    /// How many ops deep the deepest pattern is.
    pub(super) depth: usize,
}

impl<'a> Matcher<'a> {
    pub fn new(library: &'a Library, rules: impl IntoIterator<Item = (usize, ProvedRule<'a>)>) -> Self {
        let compile = |(number, proved)| CompiledRule { proved, number, library, layout: OnceLock::new() };
        let rules: Vec<CompiledRule> = rules.into_iter().map(compile).collect();
        let mut roots: Vec<(Vec<u32>, _)> = library.ops().map(|_| Default::default()).collect();
        let mut depth = 0;
        for (compiled, position) in rules.iter().zip(0..) {
            let outline = compiled.proved.rule().outline();
            roots[outline.root.expect("a sequence is directed").index()].0.push(position);
            depth = depth.max(outline.depth.into());
        }
        Self { library, roots, rules, depth }
    }

    /// The states that follow `op` at the root, unless no rule has it there. The first is the start.
    pub(super) fn states_after(&self, op: OpId) -> Option<&[State]> {
        let (rules, trie) = self.roots.get(op.index()).filter(|(rules, _)| !rules.is_empty())?;
        let build = || {
            let mut trie = Trie { states: vec![State::default()] };
            for &position in rules {
                trie.insert(self.library, position, self.rules[position as usize].proved.rule());
            }
            trie
        };
        Some(&trie.get_or_init(build).states)
    }
}

struct Trie {
    states: Vec<State>,
}

impl Trie {
    fn insert(&mut self, library: &Library, position: u32, rule: &Rule) {
        let pieces: SmallVec<[Piece; 16]> = rule.pieces().collect();
        let (mut state, mut filled) = (0, 1);
        for (register, op) in pieces.iter().enumerate().filter_map(|(at, piece)| Some((at, piece.op()?))) {
            if register > 0 {
                state = self.after_op(state, register as Register, op);
            }
            for operand in filled..filled + library.op(op).arity() {
                state = leaf_tests(&pieces, operand).fold(state, |state, test| self.after_test(state, test));
            }
            filled += library.op(op).arity();
        }
        self.states[state].accepts.push(position);
    }

    fn after_op(&mut self, state: usize, register: Register, op: OpId) -> usize {
        let fresh = self.states.len() as u32;
        let cases = entry(&mut self.states[state].switches, register, Cases::new);
        let next = *entry(cases, op, || fresh);
        self.reach(next)
    }

    fn after_test(&mut self, state: usize, test: Test) -> usize {
        let fresh = self.states.len() as u32;
        let next = *entry(&mut self.states[state].tests, test, || fresh);
        self.reach(next)
    }

    fn reach(&mut self, state: u32) -> usize {
        if state as usize == self.states.len() {
            self.states.push(State::default());
        }
        state as usize
    }
}

fn entry<'a, K: PartialEq + 'a, V>(
    pairs: &'a mut SmallVec<impl smallvec::Array<Item = (K, V)>>,
    key: K,
    make: impl FnOnce() -> V,
) -> &'a mut V {
    let position = pairs.iter().position(|(known, _)| *known == key).unwrap_or_else(|| {
        pairs.push((key, make()));
        pairs.len() - 1
    });
    &mut pairs[position].1
}

fn leaf_tests(pieces: &[Piece], position: usize) -> impl Iterator<Item = Test> {
    let register = position as Register;
    let same = |number: usize| {
        let binds =
            |piece: &Piece| matches!(*piece, Piece::Variable(it) | Piece::Constant(it) if it == number);
        pieces[..position].iter().position(binds).map(|first| Test::Same(first as Register, register))
    };
    let tests = match pieces[position] {
        Piece::Op(_) => [None, None],
        Piece::Poison => [Some(Test::Poison(register)), None],
        Piece::Variable(number) => [same(number), None],
        Piece::Constant(number) => [Some(Test::AnyConstant(register)), same(number)],
        Piece::Literal(bits) => [
            Some(Test::AnyConstant(register)),
            Some(Test::Literal(register, [(bits >> 64) as u64, bits as u64])),
        ],
        Piece::Other => unreachable!("such a rule is directed"),
    };
    tests.into_iter().flatten()
}
