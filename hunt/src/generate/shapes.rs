//! The left sides of the library's rules, on the values in scope. Most meet their guards; the others
//! miss by a constant, a flag or a fact, or have flags that the rule does not mention.

use std::sync::LazyLock;

use egret_codegen::listing::{Listing, Operand};
use egret_rules::{
    Format, Kinds, Library, REWRITE_FLAGS, Rule, Scalar, Sort, StepKind, Term, TermKind, VariableKind, mask,
};
use egret_verify::port::{Instance, Shape, instance_at};

use super::Family;
use super::writer::{HALF, Writer};

static LIBRARY: LazyLock<Library> = LazyLock::new(|| egret_dialects::library_for_targets().0);

/// The rules on integers, on floats, and on memory and addresses.
static RULES: LazyLock<[Vec<&Rule>; 3]> = LazyLock::new(|| {
    let mut groups = [Vec::new(), Vec::new(), Vec::new()];
    for rule in LIBRARY.rules() {
        let has_pointers = rule.left().any(&|term| term.sort == Sort::Fixed(Scalar::Pointer));
        groups[if rule.has_floats() { 1 } else { 2 * usize::from(has_pointers) }].push(rule);
    }
    groups
});

/// So many choices of types are tried for a rule, the later ones among wider types.
const ATTEMPTS: usize = 8;

/// One rule on its way into a block. Until that is sure, `$n` stands for the operand of that number.
struct Drawing<'a> {
    writer: &'a mut Writer,
    rule: &'a Rule,
    /// The second gives the constants of every other lane.
    instances: [Instance; 2],
    listing: Listing<'a>,
    variables: Vec<Option<Operand>>,
    operands: Vec<String>,
    results: Vec<Operand>,
}

impl Writer {
    pub fn shape(&mut self) {
        let group = match (self.theme.family, self.one_in(3)) {
            (Family::Floats, _) => 1,
            (Family::Memory, false) => 2,
            _ => 0,
        };
        let rule = self.pick(&RULES[group]);
        let Some(first) = (0..ATTEMPTS).find_map(|attempt| self.instance(rule, attempt)) else { return };
        let is_splat = self.theme.lanes == 0 || self.one_in(3);
        let other = (!is_splat).then(|| instance_at(&LIBRARY, rule, &first.types, self.random.u64(..)));
        let instances = [first.clone(), other.flatten().unwrap_or(first)];
        let (listing, variables) = (Listing::new(&LIBRARY), vec![None; rule.variables().len()]);
        Drawing {
            writer: self,
            rule,
            instances,
            listing,
            variables,
            operands: Vec::new(),
            results: Vec::new(),
        }
        .write();
    }

    fn instance(&mut self, rule: &Rule, attempt: usize) -> Option<Instance> {
        let (narrow, wide) = (self.theme.narrow, self.theme.wide);
        let ty = |kinds: &Kinds| {
            let widths = match attempt {
                0..2 => [narrow, narrow, narrow, wide],
                2..5 => [narrow, wide, 1, 2 * narrow],
                _ => [4, 8, 16, 32],
            };
            let float = if attempt == 0 || self.one_in(2) { HALF } else { Scalar::Float(Format::Single) };
            [Scalar::Int(self.pick(&widths)), float, Scalar::Pointer].into_iter().find(|&it| kinds.admits(it))
        };
        let types: Vec<Scalar> = rule.type_variables().iter().map(ty).collect::<Option<_>>()?;
        instance_at(&LIBRARY, rule, &types, self.random.u64(..))
    }
}

impl Drawing<'_> {
    fn write(mut self) -> Option<()> {
        match self.rule.is_sequence() {
            true => self.rule.left().steps().try_for_each(|(kind, operands)| self.step(kind, operands))?,
            false => drop(self.term(self.rule.left())?),
        }
        let prefix = self.writer.name() + ".";
        let lines = self.listing.lines.lines().map(|line| self.finished(line.trim_start(), &prefix));
        let lines: Vec<String> = lines.collect::<Option<_>>()?;
        self.writer.lines.extend(lines);
        for (position, result) in self.results.iter().enumerate() {
            let name = result.text.replace("%t.", &prefix);
            let is_root = position + 1 == self.results.len();
            match result.ty {
                // Most of these are out of bounds, and an access would make every run undefined.
                Scalar::Pointer if is_root => self.writer.emit(format!("call void (...) @use(ptr {name})")),
                Scalar::Pointer => {}
                ty if name.starts_with('%') => self.writer.admit(ty, &name),
                _ => {}
            }
            if !is_root {
                self.writer.mark_used(&name);
            }
        }
        Some(())
    }

    /// `line` with the function's names, operands and lanes. `None` if it cannot be put on vectors.
    fn finished(&self, line: &str, prefix: &str) -> Option<String> {
        let (mut text, mut words) = (String::new(), line.split_inclusive([' ', ',', '(', ')']).peekable());
        while let Some(piece) = words.next() {
            let word = piece.trim_end_matches([' ', ',', '(', ')']);
            let is_literal = word.parse::<i128>().is_ok() || word.parse::<bool>().is_ok();
            // The flag of `abs` and the like stays a scalar.
            let is_flag = |it: &str| ["true)", "false)"].contains(&it);
            text += &match Scalar::named(word) {
                _ if self.writer.theme.lanes > 0 && is_literal && !is_flag(piece) => return None,
                Some(ty @ Scalar::Int(_)) if !words.peek().is_some_and(|it| is_flag(it)) => {
                    self.writer.ty(ty)
                }
                _ => match word.strip_prefix('$') {
                    Some(number) => self.operands[number.parse::<usize>().ok()?].clone(),
                    None => word.replace("%t.", prefix),
                },
            };
            text += &piece[word.len()..];
        }
        Some(text)
    }

    fn operand(&mut self, ty: Scalar, text: String) -> Operand {
        // Some ops need to see their constants, which can stand in the text if they are scalars.
        if self.writer.theme.lanes == 0 {
            return Operand { ty, text };
        }
        let number = self.operands.iter().position(|known| *known == text).unwrap_or(self.operands.len());
        self.operands.extend((number == self.operands.len()).then_some(text));
        Operand { ty, text: format!("${number}") }
    }

    fn step(&mut self, kind: StepKind, operands: &[Term]) -> Option<()> {
        let binds = matches!(kind, StepKind::Load | StepKind::Let);
        let inputs: Vec<Operand> =
            operands[usize::from(binds)..].iter().map(|term| self.term(term)).collect::<Option<_>>()?;
        match (kind, &inputs[..], operands.first().and_then(Term::variable)) {
            (StepKind::Load, [address], Some(variable)) => {
                let loaded = self.listing.load(operands[0].sort.resolve(&self.instances[0].types), address);
                self.results.push(loaded.clone());
                self.variables[variable] = Some(loaded);
            }
            (StepKind::Let, [value], Some(variable)) => self.variables[variable] = Some(value.clone()),
            (StepKind::Store, [value, address], _) => {
                self.listing.effect(&format!("store {value}, {address}, align 1"))
            }
            (StepKind::Assume, [condition], _) => self.listing.assume(condition),
            _ => {}
        }
        Some(())
    }

    fn term(&mut self, term: &Term) -> Option<Operand> {
        let ty = term.sort.resolve(&self.instances[0].types);
        match &term.kind {
            &TermKind::Variable(number) => {
                if self.variables[number].is_none() {
                    self.variables[number] = Some(self.variable(number, ty));
                }
                self.variables[number].clone()
            }
            TermKind::Constant(expr) => {
                let mut bits = self.instances.each_ref().map(|instance| instance.evaluate(expr));
                if self.writer.one_in(12) {
                    let (lane, step) = (self.writer.random.usize(..2), self.writer.pick(&[1, u128::MAX]));
                    let lane = if self.writer.theme.lanes == 0 { 0 } else { lane };
                    bits[lane] = bits[lane].wrapping_add(step) & mask(ty.width());
                }
                let text = self.writer.spell(ty, |_, lane| bits[usize::from(lane % 2)]);
                Some(self.operand(ty, text))
            }
            TermKind::Op { op, flags, operands } => {
                let mut set = 0;
                for (bit, name) in LIBRARY.op(*op).flags().iter().enumerate() {
                    let is_set = match flags.iter().find(|flag| flag.0 == bit) {
                        Some((_, wanted)) => {
                            (self.instances[0].evaluate(wanted) == 1) != self.writer.one_in(10)
                        }
                        // The validator cannot judge what these allow.
                        None => !REWRITE_FLAGS.contains(&&name[..]) && self.writer.one_in(6),
                    };
                    set |= u16::from(is_set) << bit;
                }
                let operands: Vec<Operand> =
                    operands.iter().map(|it| self.term(it)).collect::<Option<_>>()?;
                let result = self.listing.op(*op, set, &operands, ty).ok()?;
                self.results.push(result.clone());
                Some(result)
            }
            _ => Some(Operand { ty, text: "poison".to_owned() }),
        }
    }

    /// A value in scope, made to have what the guard asks of it. It differs from the others where it can.
    fn variable(&mut self, number: usize, ty: Scalar) -> Operand {
        debug_assert_eq!(self.rule.variables()[number].kind, VariableKind::Value);
        let (writer, taken) = (&mut *self.writer, &self.variables);
        let is_free = |name: &String| !taken.iter().flatten().any(|it| it.text == *name);
        let name = (0..3).map(|_| writer.value(ty)).find(is_free);
        let mut name = name.unwrap_or_else(|| writer.value(ty));
        let narrowings = match self.instances[0].shapes[number] {
            _ if writer.one_in(8) => vec![],
            Shape::Bits(maybe, ones) => vec![("and", maybe, mask(ty.width())), ("or", ones, 0)],
            Shape::Between(least, most) => {
                let sign = 1 << (ty.width() - 1);
                vec![("smax", least as u128, sign), ("smin", most as u128, sign - 1)]
            }
            _ => vec![],
        };
        for (op, bits, neutral) in narrowings {
            let (bits, ty_name) = (bits & mask(ty.width()), writer.ty(ty));
            let constant = writer.spell(ty, |_, _| bits);
            name = match op {
                _ if bits == neutral || ty == Scalar::Pointer => name,
                "and" | "or" => writer.hidden(format!("{op} {ty_name} {name}, {constant}")),
                _ => writer
                    .hidden(format!("call {ty_name} @llvm.{op}({ty_name} {name}, {ty_name} {constant})")),
            };
        }
        self.operand(ty, name)
    }
}
