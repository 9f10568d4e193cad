//! Tries the forms of one change from the most general to the example itself, until one is proved.

use egret_rules::{Library, Proof};

use super::classes::Typing;
use super::draft::{Draft, Literals, Plan};
use super::formula::{Form, Formula, Function};
use super::judge::Judge;
use super::search::Search;
use super::text::Writer;
use super::tree::Change;
use super::{Generality, Ported, Surroundings, cut, flags, lessons};
use crate::inquiry::Verdict;

/// How many drafts are searched for a general rule, and then with one literal of the example each.
const GENERAL_SEARCHES: usize = 14;
const SINGLE_LITERALS: usize = 5;

/// How often a guard is learnt again from a counterexample or a negative test.
const MAX_LESSONS: usize = 6;

/// A general draft gets this fraction of the time for a proof, and this many may run out of it.
const FINALIST: u32 = 2;
const MAX_TIMEOUTS: usize = 2;

/// A draft with flags added gets this fraction of the time that it would get without them.
const FLAGS: u32 = 4;

/// A guard and constants may be this much longer for each literal that becomes a symbol.
const WORTH_OF_A_SYMBOL: f64 = 3.5;

/// The prover tries all combinations of the types.
const MAX_CLASSES: usize = 3;

/// A draft with a greater burden waits until nothing simpler is found, and past the second it is given up.
const READABLE: f64 = 9.0;
const BEARABLE: f64 = 18.0;

/// How much there is to read in guards and computed constants, beyond what the symbols are worth.
fn burden(search: &Search) -> f64 {
    let draft = &search.draft;
    draft.cost() - WORTH_OF_A_SYMBOL * search.varying_symbols() as f64 - draft.holes.len() as f64
}

enum Failure {
    Wrong(Box<crate::Counterexample>),
    Slow,
    Other,
}

pub(super) struct Ladder<'a, 'b> {
    library: &'b Library,
    judge: &'a mut Judge<'b>,
    surroundings: &'a dyn Surroundings,
    tried: Vec<Draft>,
    /// The drafts whose proofs ran out of time.
    slow: Vec<Draft>,
    /// The drafts whose guards leave a constant or a width no room.
    pinned: Vec<Search<'b>>,
    /// How many facts the example states itself, in attributes.
    promises: usize,
    reason: String,
}

impl<'a, 'b> Ladder<'a, 'b> {
    pub fn new(judge: &'a mut Judge<'b>, surroundings: &'a dyn Surroundings) -> Self {
        let (tried, slow, pinned, promises, reason) = Default::default();
        Self { library: judge.library, judge, surroundings, tried, slow, pinned, promises, reason }
    }

    pub fn climb(mut self, whole: Change) -> Result<Ported, String> {
        let with_flags = cut::subterms_to_variables(self.judge, whole.clone());
        let bare = cut::drop_flags(self.judge, with_flags.clone());
        let bare = if bare == with_flags { bare } else { cut::subterms_to_variables(self.judge, bare) };
        self.promises = bare.known.len();
        let found = match whole.has_only_integers() {
            true => {
                let with_facts = cut::subterms_to_facts(self.judge, bare.clone());
                self.general(&[&with_facts, &bare, &with_flags, &whole]).or_else(|| self.partial(&bare))
            }
            false => self.without_search(&bare),
        };
        let exact = |change| Draft::new(self.library, change, Plan::EXACT);
        let mut exact = vec![exact(&bare), exact(&with_flags), exact(&whole)];
        exact.dedup();
        let found = found.or_else(|| {
            exact.into_iter().find_map(|draft| {
                let flagged = flags::by_proofs(self.judge, &draft);
                self.with_flags(flagged, &draft, 1).ok().map(|proved| self.finish(&draft, proved, true))
            })
        });
        found.ok_or(self.reason)
    }

    fn general(&mut self, changes: &[&Change]) -> Option<Ported> {
        let mut contorted: Vec<Search> = Vec::new();
        for change in changes {
            for typing in [Typing::Free, Typing::FreeButBool, Typing::Tied] {
                let plan = |literals| Plan::new(typing, literals);
                let split = |literals| Plan { splits_equals: true, ..plan(literals) };
                let first = [plan(Literals::Named), plan(Literals::Uniform)];
                let second = [plan(Literals::One), split(Literals::Named), plan(Literals::None)];
                for plans in [&first[..], &second] {
                    let mut found = Vec::new();
                    for &plan in plans {
                        let has_room = self.tried.len() < GENERAL_SEARCHES && self.slow.len() < MAX_TIMEOUTS;
                        match has_room.then(|| self.search(change, plan)).flatten() {
                            Some(search) if search.is_free() && !search.draft.has_own_literal() => {
                                found.push(search)
                            }
                            other => self.pinned.extend(other),
                        }
                    }
                    found.sort_by(|a, b| burden(a).total_cmp(&burden(b)));
                    contorted.extend(found.extract_if(.., |search| burden(search) > READABLE));
                    let proved = found.into_iter().find_map(|search| self.settle(search, FINALIST));
                    if proved.is_some() {
                        return proved;
                    }
                }
            }
        }
        let simplest = contorted.into_iter().min_by(|a, b| burden(a).total_cmp(&burden(b)));
        simplest.filter(|search| burden(search) <= BEARABLE).and_then(|search| self.settle(search, FINALIST))
    }

    /// A rule up to the example's width, or with some of its literals, or at its types.
    fn partial(&mut self, change: &Change) -> Option<Ported> {
        if let Some(mut draft) = self.slow.first().cloned() {
            draft.max_width =
                draft.generic_classes().into_iter().map(|it| draft.classes[it].example.width()).max();
            if let Some(Ok(proof)) =
                draft.max_width.filter(|&it| it <= 16).map(|_| self.prove(&draft, 2 * FINALIST))
            {
                return Some(self.finish(&draft, (draft.clone(), proof), true));
            }
        }
        let symbolic = Plan::new(Typing::Tied, Literals::Named);
        let symbols = Draft::new(self.library, change, symbolic).symbols;
        let mut plans: Vec<Plan> =
            symbols.iter().map(|it| Plan { kept: Some(it.example), ..symbolic }).collect();
        plans.truncate(SINGLE_LITERALS);
        plans.push(Plan::new(Typing::Tied, Literals::All));
        let mut earlier = std::mem::take(&mut self.pinned);
        earlier.retain(|search| search.draft.symbols.iter().all(|symbol| symbol.fact.is_none()));
        earlier.sort_by(|a, b| burden(a).total_cmp(&burden(b)));
        let (free, pinned): (Vec<Search>, _) = earlier.into_iter().partition(Search::is_free);
        let by_plan = |ladder: &mut Self, plan| {
            let search = ladder.search(change, plan).filter(Search::is_free);
            ladder.settle_for_less(search?)
        };
        self.first_of(free)
            .or_else(|| plans.into_iter().find_map(|plan| by_plan(self, plan)))
            .or_else(|| by_plan(self, Plan::new(Typing::Fixed, Literals::Named)))
            .or_else(|| self.first_of(pinned))
    }

    fn first_of(&mut self, searches: Vec<Search>) -> Option<Ported> {
        self.settle_for_less(searches.into_iter().next()?)
    }

    fn settle_for_less(&mut self, search: Search) -> Option<Ported> {
        (self.slow.len() <= MAX_TIMEOUTS && burden(&search) <= READABLE)
            .then(|| self.settle(search, 2 * FINALIST))?
    }

    fn search(&mut self, change: &Change, plan: Plan) -> Option<Search<'b>> {
        let draft = Draft::new(self.library, change, plan);
        let generic = draft.generic_classes();
        // At one bit all constants look alike, so nothing can be learnt of them.
        let widens_bit = generic.iter().any(|&class| draft.classes[class].example.width() == 1);
        let is_blind = widens_bit && (!draft.symbols.is_empty() || plan.literals != Literals::Named);
        let is_needless = plan.typing < Typing::Tied && generic.len() > MAX_CLASSES;
        if is_blind || is_needless || self.tried.contains(&draft) {
            return None;
        }
        self.tried.push(draft.clone());
        Search::new(self.library, &draft).filter(|search| !widens_bit || search.draft.guards.is_empty())
    }

    /// Proves the draft of `search`, whose guard learns from each failure.
    fn settle(&mut self, mut search: Search, share: u32) -> Option<Ported> {
        let was_free = search.is_free();
        for _ in 0..MAX_LESSONS {
            let rule = self.judge.load(&search.draft).ok()?;
            let reads_facts =
                search.draft.symbols.iter().filter(|it| it.fact.is_some()).count() > self.promises;
            // The analyses may know less of the subterm than is true.
            (!reads_facts || self.surroundings.applies(&self.judge.scratch, &rule)).then_some(())?;
            if let Some(negative) = self.surroundings.disturbed(&self.judge.scratch, &rule) {
                lessons::from_negative_test(self.library, &mut search, negative).then_some(())?;
            } else {
                match self.with_flags(flags::by_samples(self.library, &search), &search.draft, share) {
                    Ok(proved) => return Some(self.finish(&search.draft, proved, was_free)),
                    Err(Failure::Wrong(example)) => {
                        lessons::from_counterexample(self.library, &mut search, &example)
                    }
                    Err(_) => return None,
                }
            }
            let before = search.draft.guards.clone();
            (search.learn() && search.draft.guards != before && search.is_free() == was_free).then_some(())?;
        }
        None
    }

    /// Floats and pointers: the prover alone says how much may vary.
    fn without_search(&mut self, change: &Change) -> Option<Ported> {
        let plans = [Literals::One, Literals::All]
            .map(|it| [Typing::FreeButBool, Typing::Tied].map(|typing| Plan::new(typing, it)));
        for plan in plans.into_iter().flatten() {
            let mut draft = Draft::new(self.library, change, plan);
            for hole in &mut draft.holes {
                let class = hole.formula.class;
                let sign = draft.classes[class].example.format().map(|format| format.sign());
                for (number, symbol) in draft.symbols.iter().enumerate().filter(|it| it.1.class == class) {
                    let copy = Form::Symbol(number).of(class);
                    match symbol.example ^ hole.example {
                        0 => hole.formula = copy,
                        bits if Some(bits) == sign => {
                            hole.formula = Formula::call(Function::Float("fneg"), class, [copy])
                        }
                        _ => {}
                    }
                }
            }
            if self.tried.contains(&draft)
                || self.slow.len() == MAX_TIMEOUTS
                || !self.judge.holds_at_example(&draft)
            {
                continue;
            }
            self.tried.push(draft.clone());
            let flagged = flags::by_proofs(self.judge, &draft);
            if let Ok(proved) = self.with_flags(flagged, &draft, FINALIST) {
                return Some(self.finish(&draft, proved, true));
            }
        }
        None
    }

    /// Proves `flagged`, or else `plain`.
    fn with_flags(&mut self, flagged: Draft, plain: &Draft, share: u32) -> Result<(Draft, Proof), Failure> {
        if flagged != *plain
            && let Ok(proof) = self.prove(&flagged, FLAGS * share)
        {
            return Ok((flagged, proof));
        }
        let proof = self.prove(plain, share);
        self.slow.extend(matches!(proof, Err(Failure::Slow)).then(|| plain.clone()));
        Ok((plain.clone(), proof?))
    }

    /// The proof gets one in `share` of the time.
    fn prove(&mut self, draft: &Draft, share: u32) -> Result<Proof, Failure> {
        let rule = self.judge.load(draft).map_err(|reason| {
            self.reason = reason;
            Failure::Other
        })?;
        if let Some(negative) = self.surroundings.disturbed(&self.judge.scratch, &rule) {
            self.reason = format!("even as it is, it changes the negative test @{}", negative.name);
            return Err(Failure::Other);
        }
        match self.judge.prove(&rule, self.judge.options.timeout / share) {
            Verdict::Proved(proof) => Ok(proof),
            Verdict::Refuted(example) => {
                self.reason = "the part that changed does not hold by itself".to_owned();
                Err(Failure::Wrong(example))
            }
            Verdict::Unknown(reason) => {
                self.reason = format!("it is not proved: {reason}");
                Err(Failure::Slow)
            }
        }
    }

    /// `plain` is the draft without the flags that were found for it.
    fn finish(&self, plain: &Draft, (draft, proof): (Draft, Proof), is_free: bool) -> Ported {
        let (keeps_constants, keeps_types) = (draft.has_own_literal() || !is_free, draft.has_own_type());
        let has_symbols = draft.symbols.iter().any(|symbol| symbol.fact.is_none());
        let generality = match (keeps_constants, keeps_types || draft.max_width.is_some()) {
            (false, false) => Generality::General,
            (_, true) if !has_symbols && draft.generic_classes().is_empty() => Generality::Example,
            (true, _) => Generality::KeepsConstants,
            (false, true) => Generality::KeepsWidths,
        };
        let writer = Writer::new(self.library, &draft);
        let example = Writer::new(self.library, plain).example();
        Ported { name: writer.name(), example, clauses: writer.clauses(), proof, generality }
    }
}
