//! Grows random expressions that share their parts, on a [`Twin`].

use egret_rules::{Domain, Expr, ExprKind, Field, FloatPrimitive, Format, Input, Primitive, Scalar, Sort};
use fastrand::Rng;
use rustc_hash::FxHashMap;

use super::shapes::{FLOAT_PRIMITIVES, ON_FLOATS, ON_INTEGERS};
use super::{Twin, Word, sample, sample_of};
use crate::term::STAND_IN;

pub(crate) struct Grower {
    pub twin: Twin,
    pub random: Rng,
    pub unknowns: Vec<Word>,
    /// All that was grown, operands first, each with the name of its last op.
    pub words: Vec<(&'static str, Word)>,
    /// The type of most words. An integer's width may be a stand-in.
    main: Scalar,
}

impl Grower {
    pub fn new(twin: Twin, main: Scalar, seed: u64) -> Self {
        Self { twin, random: Rng::with_seed(seed), unknowns: Vec::new(), words: Vec::new(), main }
    }

    /// Adds an unknown with corner and random values.
    pub fn add_sampled(&mut self, scalar: Scalar) -> Word {
        let width = self.twin.actual(scalar.width());
        let actual = if scalar.format().is_some() { scalar } else { Scalar::Int(width as u16) };
        let word = self.twin.unknown(scalar, |_| sample_of(&mut self.random, actual));
        self.unknowns.push(word.clone());
        word
    }

    /// Adds an unknown that is the next bits of the input's number, so that all values are met.
    pub fn add_counted(&mut self, width: u32) -> Word {
        let used: u32 = self.unknowns.iter().map(|word| self.twin.bits(word)).sum();
        assert!(1 << (used + width) <= self.twin.inputs.len());
        let word = self.twin.unknown(Scalar::Int(width as u16), |input| (input >> used) as u128);
        self.unknowns.push(word.clone());
        word
    }

    /// An earlier word, of `width` bits if that is given.
    pub fn pick(&mut self, width: Option<u32>) -> Word {
        let fits = |word: &&Word| {
            width.is_none_or(|it| it == self.twin.bits(word)) && self.twin.terms.value(word.term).is_none()
        };
        let grown = self.random.choice(self.words.iter().map(|it| &it.1).filter(fits).collect::<Vec<_>>());
        let unknown = self.random.choice(self.unknowns.iter().filter(fits).collect::<Vec<_>>());
        match if self.random.bool() { grown.or(unknown) } else { unknown.or(grown) } {
            Some(word) => word.clone(),
            None => {
                let other = self.random.choice(&self.unknowns).unwrap().clone();
                self.twin.resize(&other, width.unwrap())
            }
        }
    }

    /// Grows one primitive or one shape. Now and then a part of a shape is changed, for a near miss.
    pub fn grow(&mut self) -> Word {
        let on_floats = self.main.format().is_some() && self.random.u8(..8) > 0;
        let tokens: Vec<&'static str> = if self.random.u8(..3) == 0 {
            let (name, count) = if on_floats {
                self.random.choice(float_primitives()).map(|(it, count)| (it.name(), count)).unwrap()
            } else {
                self.random.choice(Primitive::ALL).map(|it| (it.name(), it.arity())).unwrap()
            };
            ["a", "b", "c"][..count].iter().copied().chain([name]).collect()
        } else {
            let shapes: Vec<_> = if on_floats { ON_FLOATS } else { ON_INTEGERS }.split(',').collect();
            self.random.choice(shapes).unwrap().split_whitespace().collect()
        };
        let (mut stack, mut letters) = (Vec::new(), FxHashMap::<_, Word>::default());
        for token in tokens {
            let is_missed = self.random.u8(..12) == 0;
            let word = match (letters.get(token), self.leaf(token)) {
                (Some(known), _) if !is_missed => known.clone(),
                (_, Some(leaf)) => letters.entry(token).insert_entry(leaf).get().clone(),
                _ => {
                    let (name, word) = self.operator(token, is_missed, &mut stack);
                    self.words.push((name, word.clone()));
                    word
                }
            };
            stack.push(word);
        }
        assert_eq!(stack.len(), 1);
        stack.remove(0)
    }

    fn leaf(&mut self, token: &str) -> Option<Word> {
        let (width, actual) = (self.main.width(), self.twin.actual(self.main.width()));
        let bits = match token {
            "a" | "b" | "c" => return Some(self.pick(Some(width))),
            "p" | "q" => return Some(self.pick(Some(1))),
            "n" => return Some(self.pick(None)),
            "width" => {
                let measured = self.other_width(1..=128);
                return Some(self.twin.width(width, if self.random.bool() { width } else { measured }));
            }
            "k" | "l" | "m" if width < STAND_IN => sample_of(&mut self.random, self.main),
            "k" | "l" | "m" if self.random.bool() => self.random.i128(-9..10) as u128,
            "k" | "l" | "m" => egret_rules::signed(sample(&mut self.random, 8), 8) as u128,
            "power" => 1 << self.random.u32(..actual),
            "amount" => self.random.u32(..=actual).into(),
            "top" => (actual - 1).into(),
            _ if token.contains('.') => self.main.format()?.encode(token.parse().unwrap()),
            _ => token.parse::<i128>().ok()? as u128,
        };
        Some(self.twin.constant(width, bits))
    }

    fn other_width(&mut self, range: std::ops::RangeInclusive<u32>) -> u32 {
        let known = self.random.choice(&self.unknowns).map(|word| self.twin.bits(word)).unwrap();
        let near = (*range.start() + self.random.u32(..3)).min(*range.end());
        match self.random.u8(..3) {
            _ if !self.twin.stand_ins.is_empty() => known,
            0 if range.contains(&known) => known,
            1 if self.main.width() > 4 => self.random.u32(range),
            _ => near,
        }
    }

    fn operator(
        &mut self,
        token: &'static str,
        is_missed: bool,
        stack: &mut Vec<Word>,
    ) -> (&'static str, Word) {
        let named = Primitive::ALL.iter().copied().find(|it| it.name() == token);
        if token == "any" || is_missed && named.is_some_and(|it| it.arity() == 2) {
            let binary: Vec<_> = Primitive::ALL.iter().filter(|it| it.arity() == 2).collect();
            let primitive = *self.random.choice(binary).unwrap();
            return (primitive.name(), self.primitive(primitive, stack));
        }
        if let Some(primitive) = named {
            return (token, self.primitive(primitive, stack));
        }
        let is_meant = |it: &(FloatPrimitive, usize)| it.0.name() == token || token == "float" && it.1 == 2;
        let meant: Vec<_> = float_primitives().into_iter().filter(is_meant).collect();
        if let Some((primitive, count)) = self.random.choice(meant) {
            return (primitive.name(), self.float(primitive, &stack.split_off(stack.len() - count)));
        }
        let word = stack.pop().unwrap();
        let word = match token {
            "square" => self.twin.op(Primitive::Mul, &[word.clone(), word]),
            "concat" => {
                let high = stack.pop().unwrap();
                let fits = self.twin.bits(&high) + self.twin.bits(&word) <= 128.min(4 * self.main.width());
                if fits { self.twin.concat(&high, &word) } else { high }
            }
            "replace-nan" | "any-nan" => self.with_other_nan(&word, token == "any-nan"),
            _ => self.cut(token, &word),
        };
        (token, word)
    }

    fn primitive(&mut self, primitive: Primitive, stack: &mut Vec<Word>) -> Word {
        let mut operands = stack.split_off(stack.len() - primitive.arity());
        let is_choice = primitive == Primitive::Ite;
        let data = &operands[usize::from(is_choice)..];
        let leader = data.iter().find(|word| self.twin.terms.value(word.term).is_none()).unwrap_or(&data[0]);
        let width = self.twin.bits(leader);
        for (position, word) in operands.iter_mut().enumerate() {
            *word = self.twin.resize(word, if is_choice && position == 0 { 1 } else { width });
        }
        let to = primitive.result_width(width).unwrap_or_else(|| self.other_width(width.min(128)..=128));
        self.twin.apply(primitive, width, to, &operands)
    }

    fn cut(&mut self, token: &str, word: &Word) -> Word {
        let width = self.twin.bits(word);
        if token == "trunc" || width >= STAND_IN {
            let to = self.other_width(1..=width);
            return self.twin.resize(word, to);
        }
        let low = self.random.u32(..width);
        let length = self.random.u32(1..=width - low);
        let part = self.twin.extract(word, low, length);
        match token {
            "rejoin" if low > 0 => {
                let (start, gap) = (self.random.u32(..low), u32::from(self.random.u8(..4) == 0));
                let below = self.twin.extract(word, start, (low - start - gap).max(1));
                self.twin.concat(&part, &below)
            }
            "slice" | "rejoin" => part,
            _ => panic!("`{token}` is no word of a shape"),
        }
    }

    fn with_other_nan(&mut self, word: &Word, forgets_first: bool) -> Word {
        // Two formats have 16 bits, and a NaN of one can be a number of the other.
        let (format, width) = (self.some_format(), self.main.width());
        let mut float = self.twin.resize(word, width);
        if forgets_first {
            float = self.twin.any_nan(format, &float);
        }
        let least = if self.random.bool() { format.nan() } else { format.infinity() + 1 };
        let parts = [self.pick(Some(width)), self.twin.constant(width, least)];
        let nan = self.twin.op(Primitive::Or, &parts);
        self.twin.replace_nan(format, float, nan)
    }

    /// The main format, or seldom another of its width.
    fn some_format(&mut self) -> Format {
        let alike: Vec<_> = Format::ALL.into_iter().filter(|it| it.width() == self.main.width()).collect();
        if self.random.u8(..8) == 0 { self.random.choice(alike) } else { self.main.format() }.unwrap()
    }

    fn float(&mut self, primitive: FloatPrimitive, operands: &[Word]) -> Word {
        use FloatPrimitive::*;
        let (float, integer) =
            (Scalar::Float(self.some_format()), Scalar::Int(self.other_width(1..=128) as u16));
        let (from, to) = match primitive {
            Convert => (float, Scalar::Float(self.random.choice(Format::ALL).unwrap())),
            FromSigned | FromUnsigned => (integer, float),
            ToSigned | ToUnsigned => (float, integer),
            Bitcast => (float, Scalar::Int(float.width() as u16)),
            _ if FLOAT_PRIMITIVES[1].0.contains(&primitive) || matches!(primitive, Less | Equal) => {
                (float, Scalar::BOOL)
            }
            _ => (float, float),
        };
        let operands: Vec<Word> = operands.iter().map(|word| self.twin.resize(word, from.width())).collect();
        let typed = |scalar, kind| Expr { sort: Sort::Fixed(scalar), kind };
        let mut leaves: Vec<Expr> = (0..operands.len())
            .map(|position| typed(from, ExprKind::Input(Input::Variable(position))))
            .collect();
        leaves.extend(
            matches!(primitive, FitsSigned | FitsUnsigned).then(|| typed(integer, ExprKind::Literal(0))),
        );
        typed(to, ExprKind::Float(primitive, leaves)).evaluate(
            &mut self.twin,
            &[],
            Field::Bits,
            &|_, input, _| {
                let Input::Variable(position) = input else { unreachable!() };
                operands[position].clone()
            },
        )
    }
}

fn float_primitives() -> Vec<(FloatPrimitive, usize)> {
    FLOAT_PRIMITIVES.into_iter().flat_map(|(group, count)| group.iter().map(move |&it| (it, count))).collect()
}
