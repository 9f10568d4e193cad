//! Egret's left sides and e-graphs, restated for egglog, and a process that searches them.
//!
//! The terms are those that [stock egg](crate::StockGraph) gets, with the number of a node's class for its
//! tag. All graphs are in one database, so that egglog plans each query only once for all of them.

use std::collections::BTreeSet;
use std::io::{self, BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, ChildStdout, Command, Stdio};
use std::time::Duration;

use egret_egraph::measure::{Shape, Snapshot};
use egret_rules::{Library, OpId, ProvedRule, Term, mask};

use crate::heads::Head;

/// A class is numbered by its graph's position times this, plus Egret's number.
const CLASSES_PER_GRAPH: usize = 1_000_000;

/// egglog is slow to check a long rule, and as slow to run many commands.
const NODES_PER_RULE: usize = 32;

/// egglog on one thread, with the graphs loaded.
pub struct Egglog {
    child: Child,
    answers: BufReader<ChildStdout>,
    /// Each match's graph, rule and class.
    pub matches: BTreeSet<(usize, usize, usize)>,
}

fn python() -> Command {
    let mut command = Command::new("python3");
    command.env("RAYON_NUM_THREADS", "1");
    command
}

impl Egglog {
    /// Whether the `python3` on the path has egglog's package.
    pub fn is_installed() -> bool {
        let status = python().args(["-c", "import egglog.bindings"]).stderr(Stdio::null()).status();
        status.is_ok_and(|status| status.success())
    }

    /// Writes the program to `file`, runs it, and searches once.
    pub fn start(
        library: &Library,
        rules: &[ProvedRule],
        graphs: &[Snapshot],
        file: &Path,
    ) -> io::Result<Self> {
        std::fs::write(file, program(library, rules, graphs))?;
        let mut command = python();
        command.args(["-c", include_str!("egglog.py")]).arg(file);
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        let answers = BufReader::new(child.stdout.take().expect("it is piped"));
        let mut egglog = Self { child, answers, matches: BTreeSet::new() };
        let numbers: Result<Vec<usize>, _> = egglog.answer()?.split_whitespace().map(str::parse).collect();
        for &[rule, class] in numbers.map_err(io::Error::other)?.as_chunks().0 {
            egglog.matches.insert((class / CLASSES_PER_GRAPH, rule, class % CLASSES_PER_GRAPH));
        }
        Ok(egglog)
    }

    /// The time that egglog reports for `count` searches for all left sides.
    pub fn search(&mut self, count: u64) -> io::Result<Duration> {
        writeln!(self.child.stdin.as_mut().expect("it is piped"), "{count}")?;
        self.answer()?.trim().parse().map(Duration::from_secs_f64).map_err(io::Error::other)
    }

    fn answer(&mut self) -> io::Result<String> {
        let mut line = String::new();
        match self.answers.read_line(&mut line)? {
            0 => Err(io::Error::other("egglog ended without an answer")),
            _ => Ok(line),
        }
    }
}

impl Drop for Egglog {
    /// Waiting closes its input, which ends it.
    fn drop(&mut self) {
        _ = self.child.wait();
    }
}

/// It has a command on each line.
fn program(library: &Library, rules: &[ProvedRule], graphs: &[Snapshot]) -> String {
    let (mut literals, mut searches) = (BTreeSet::new(), String::new());
    for (number, proved) in rules.iter().enumerate().filter(|(_, it)| !it.rule().is_directed()) {
        let mut query = Query { library, atoms: Vec::new(), literals: &mut literals };
        query.term(proved.rule().left());
        let (atoms, name) = (query.atoms.join(" "), proved.rule().name());
        searches += &format!("(rule ({atoms}) ((matched {number} tag0)) :ruleset search :name \"{name}\")\n");
    }
    let mut text =
        "(ruleset load)\n(ruleset search)\n(relation matched (i64 i64))\n(sort Class)\n".to_owned();
    let leaves = ["class", "const", "poison"].map(str::to_owned);
    for name in leaves.into_iter().chain(literals.iter().map(|bits| format!("literal{bits}"))) {
        text += &format!("(constructor {name} (i64) Class)\n");
    }
    for (op, definition) in library.ops() {
        let operands = " Class".repeat(definition.arity());
        text += &format!("(constructor {} (i64 i64{operands}) Class)\n", head(library, op));
    }
    let graphs = graphs.iter().enumerate();
    let unions: Vec<String> =
        graphs.flat_map(|(at, graph)| unions(library, &literals, graph, at * CLASSES_PER_GRAPH)).collect();
    for chunk in unions.chunks(NODES_PER_RULE) {
        text += &format!("(rule () ({}) :ruleset load)\n", chunk.join(" "));
    }
    text + "(run load 1)\n" + &searches
}

/// Many ops have the names of egglog's primitives.
fn head(library: &Library, op: OpId) -> String {
    format!("op-{}", library.op(op).name())
}

fn unions(library: &Library, literals: &BTreeSet<u128>, graph: &Snapshot, first: usize) -> Vec<String> {
    let mut all = Vec::new();
    for (class, ty, shape) in graph.nodes() {
        let class = first + class;
        let mut add =
            |head: &str, rest: &str| all.push(format!("(union (class {class}) ({head} {class}{rest}))"));
        match shape {
            Shape::Leaf => {}
            Shape::Poison => add("poison", ""),
            Shape::Constant(bits) => {
                add("const", "");
                let equal = literals.iter().filter(|&literal| literal & mask(ty.scalar.width()) == bits);
                equal.for_each(|literal| add(&format!("literal{literal}"), ""));
            }
            Shape::Op(op, flags, operands) => {
                let mut operands: Vec<String> =
                    operands.iter().map(|it| format!(" (class {})", first + it)).collect();
                for _ in 0..=usize::from(library.op(op).is_commutative()) {
                    add(&head(library, op), &format!(" {flags}{}", operands.concat()));
                    operands.reverse();
                }
            }
        }
    }
    all
}

struct Query<'a> {
    library: &'a Library,
    atoms: Vec<String>,
    literals: &'a mut BTreeSet<u128>,
}

impl Query<'_> {
    /// Returns the variable for the class of `term`.
    fn term(&mut self, term: &Term) -> String {
        let (at, asked) = (self.atoms.len(), Head::of(term));
        if !matches!(asked, Head::Variable(_)) {
            self.atoms.push(String::new());
        }
        let (mut class, mut rest) = (format!("class{at}"), String::new());
        let head = match asked {
            Head::Variable(number) => return format!("v{number}"),
            Head::Poison => "poison".to_owned(),
            Head::Literal(bits) => {
                self.literals.insert(bits);
                format!("literal{bits}")
            }
            Head::Constant(number) => {
                class = format!("v{number}");
                "const".to_owned()
            }
            Head::Op(op, flags) => {
                rest = term
                    .operands()
                    .iter()
                    .fold(format!(" flags{at}"), |rest, it| rest + " " + &self.term(it));
                self.atoms.extend(flags.iter().map(|flag| format!("(!= (& flags{at} {flag}) 0)")));
                head(self.library, op)
            }
        };
        self.atoms[at] = format!("(= {class} ({head} tag{at}{rest}))");
        class
    }
}
