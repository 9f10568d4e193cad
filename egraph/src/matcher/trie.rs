//! Compiles left sides into a trie.
//!
//! Register 0 holds the root. Matching an op puts its operands into the next free registers, so
//! rules that take the same path agree on what each register holds.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use egret_rules::{ExprKind, Flags, Input, Library, OpId, ProvedRule, Scalar, Term, TermKind};

pub(super) type Register = u8;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Test {
    AnyConstant(Register),
    /// The constant with these bits, wrapped to its width.
    Literal(Register, u128),
    Poison(Register),
    Same(Register, Register),
}

#[derive(Default)]
pub(super) struct State {
    /// The rules whose pattern ends here.
    pub accepts: Vec<u32>,
    pub tests: Vec<(Test, u32)>,
    /// For a register, the next state by the op found in it.
    pub switches: Vec<(Register, Vec<(OpId, u32)>)>,
}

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
    /// The term in each register.
    pub terms: Vec<&'a Term>,
    /// For each variable, its register and, for a flag variable, its flag.
    pub variables: Vec<(Register, Flags)>,
    pub flags: Vec<FlagDemand>,
    /// Whether the pattern has a free choice, beneath which nothing may be refined.
    pub needs_exact: bool,
    /// Some types at which the right side was found well typed, packed. 0 is none.
    well_typed: [AtomicU64; 8],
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
    pub(super) states: Vec<State>,
    pub rules: Vec<CompiledRule<'a>>,
    /// How many ops deep the deepest pattern is.
    pub(super) depth: usize,
}

impl<'a> Matcher<'a> {
    pub fn new(library: &Library, rules: impl IntoIterator<Item = (usize, ProvedRule<'a>)>) -> Self {
        let mut matcher = Self { states: vec![State::default()], rules: Vec::new(), depth: 0 };
        for (number, proved) in rules {
            matcher.insert(library, number, proved);
            matcher.depth = matcher.depth.max(depth(proved.rule().left()));
        }
        matcher
    }

    fn insert(&mut self, library: &Library, number: usize, proved: ProvedRule<'a>) {
        let rule = proved.rule();
        let mut terms = vec![rule.left()];
        let mut variables = vec![None; rule.variables().len()];
        let mut demands = Vec::new();
        let mut state = 0;
        let mut register = 0;
        while let Some(&term) = terms.get(usize::from(register)) {
            if let TermKind::Op { op, flags, operands } = &term.kind {
                state = self.after_op(state, register, *op);
                let mut demand = FlagDemand { register, required: 0, mentioned: 0 };
                for (flag, set) in flags {
                    demand.mentioned |= 1 << flag;
                    match set.kind {
                        ExprKind::Input(Input::Variable(number)) => {
                            variables[number] = Some((register, 1 << flag))
                        }
                        _ => demand.required |= 1 << flag,
                    }
                }
                demands.push(demand);
                for operand in operands {
                    for test in leaf_tests(operand, terms.len() as Register, &mut variables) {
                        state = self.after_test(state, test);
                    }
                    terms.push(operand);
                }
            }
            register += 1;
        }
        self.states[state].accepts.push(self.rules.len() as u32);
        let needs_exact = !rule.choices(library).is_empty();
        let variables =
            variables.into_iter().map(|it| it.expect("the left side binds every variable")).collect();
        let (flags, well_typed) = (demands, Default::default());
        self.rules.push(CompiledRule { proved, number, terms, variables, flags, needs_exact, well_typed });
    }

    fn after_op(&mut self, state: usize, register: Register, op: OpId) -> usize {
        let fresh = self.states.len() as u32;
        let cases = entry(&mut self.states[state].switches, register, Vec::new);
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

fn entry<K: PartialEq, V>(pairs: &mut Vec<(K, V)>, key: K, make: impl FnOnce() -> V) -> &mut V {
    let position = pairs.iter().position(|(known, _)| *known == key).unwrap_or_else(|| {
        pairs.push((key, make()));
        pairs.len() - 1
    });
    &mut pairs[position].1
}

fn leaf_tests(term: &Term, register: Register, variables: &mut [Option<(Register, Flags)>]) -> Vec<Test> {
    let mut bind = |number: usize| {
        let (first, _) = *variables[number].get_or_insert((register, 0));
        (first != register).then_some(Test::Same(first, register))
    };
    match &term.kind {
        TermKind::Op { .. } | TermKind::Sequence(_) | TermKind::Step(..) => Vec::new(),
        TermKind::Poison => vec![Test::Poison(register)],
        TermKind::Variable(number) => bind(*number).into_iter().collect(),
        TermKind::Constant(constant) => {
            let further = match constant.kind {
                ExprKind::Literal(bits) => Some(Test::Literal(register, bits)),
                ExprKind::Input(Input::Variable(number)) => bind(number),
                _ => unreachable!("a constant on the left side is a literal or a variable"),
            };
            [Test::AnyConstant(register)].into_iter().chain(further).collect()
        }
    }
}

fn depth(term: &Term) -> usize {
    term.operands().iter().map(|operand| 1 + depth(operand)).max().unwrap_or(0)
}
