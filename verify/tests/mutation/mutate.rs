//! Small changes to the text of a rule. Not all of them load.

use egret_rules::Library;
use fastrand::Rng;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    AddLeftFlag,
    AddRightFlag,
    DropLeftFlag,
    DropRightFlag,
    ChangeConstant,
    SwapPredicate,
    SwapOp,
    DropGuard,
}

pub const KINDS: [Kind; 8] = {
    use Kind::*;
    [AddLeftFlag, AddRightFlag, DropLeftFlag, DropRightFlag, ChangeConstant, SwapPredicate, SwapOp, DropGuard]
};

const FLAGS: &str = ":nsw :nuw :exact :disjoint :nneg :samesign :nonzero";

/// A word may become any other of its group.
const CONSTANTS: [&str; 2] = ["0 1 2 -1 -2 int-min int-max", "true false"];
const PREDICATES: [&str; 1] = ["eq ne ult ule ugt uge slt sle sgt sge"];
const OPS: [&str; 8] = [
    "add sub mul",
    "and or xor",
    "shl lshr ashr",
    "udiv sdiv urem srem",
    "umin umax smin smax",
    "zext sext",
    "ctlz cttz ctpop",
    "uadd-overflows sadd-overflows usub-overflows ssub-overflows umul-overflows smul-overflows",
];

fn tokens(text: &str) -> Vec<String> {
    let code: Vec<&str> = text.lines().map(|line| line.split(';').next().unwrap()).collect();
    code.join(" ").replace('(', " ( ").replace(')', " ) ").split_whitespace().map(str::to_owned).collect()
}

fn joined(tokens: &[String]) -> String {
    tokens.join(" ").replace("( ", "(").replace(" )", ")")
}

/// The position after the form that starts at `start`.
fn end_of_form(tokens: &[String], start: usize) -> usize {
    let mut depth = 0;
    let closes = |token: &String| {
        depth += i32::from(token == "(") - i32::from(token == ")");
        depth == 0
    };
    start + tokens[start..].iter().position(closes).unwrap() + 1
}

/// Each built-in rule or family, on one line.
pub fn rule_texts() -> Vec<String> {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/../dialects/library/rules");
    let mut paths: Vec<_> = std::fs::read_dir(folder).unwrap().map(|file| file.unwrap().path()).collect();
    paths.sort();
    let all: Vec<String> =
        paths.iter().flat_map(|path| tokens(&std::fs::read_to_string(path).unwrap())).collect();
    let starts = (1..all.len()).filter(|&at| all[at - 1] == "(" && all[at] == "rule");
    starts.map(|at| joined(&all[at - 1..end_of_form(&all, at - 1)])).collect()
}

/// `None` if the rule has no place for such a change.
pub fn mutate(text: &str, kind: Kind, library: &Library, random: &mut Rng) -> Option<String> {
    let mut tokens = tokens(text);
    let arrow = tokens.iter().position(|token| token == "=>")?;
    let range = match kind {
        Kind::AddLeftFlag | Kind::DropLeftFlag => 3..arrow,
        Kind::AddRightFlag | Kind::DropRightFlag => arrow..tokens.len(),
        _ => 3..tokens.len(),
    };
    let is_among = |words: &str, at: usize| words.split(' ').any(|word| word == tokens[at]);
    let mut place = |test: &dyn Fn(usize) -> bool| {
        random.choice(range.clone().filter(|&at| test(at)).collect::<Vec<_>>())
    };
    match kind {
        Kind::AddLeftFlag | Kind::AddRightFlag => {
            let at = place(&|at| tokens[at - 1] == "(")?;
            // The op may be a family's.
            let own = library.op_named(&tokens[at]).map(|op| library.op(op).flags().to_vec());
            let flag =
                random.choice(own.unwrap_or(FLAGS.split(' ').map(|it| it[1..].to_owned()).collect()))?;
            tokens.insert(at + 1, format!(":{flag}"));
        }
        Kind::DropLeftFlag | Kind::DropRightFlag => {
            let at = place(&|at| is_among(FLAGS, at) || tokens[at] == "$flag")?;
            let start = if tokens[at - 1] == "(" { at - 1 } else { at };
            tokens.drain(start..end_of_form(&tokens, start));
        }
        Kind::DropGuard => {
            let at = place(&|at| tokens[at] == ":when")?;
            let is_conjunction = tokens[at + 2] == "and";
            let first = if is_conjunction { at + 3 } else { at + 1 };
            let start = if is_conjunction && random.bool() { end_of_form(&tokens, first) } else { first };
            tokens.splice(start..end_of_form(&tokens, start), ["true".to_owned()]);
        }
        Kind::ChangeConstant | Kind::SwapPredicate | Kind::SwapOp => {
            let groups: &[&str] = match kind {
                Kind::ChangeConstant => &CONSTANTS,
                Kind::SwapPredicate => &PREDICATES,
                _ => &OPS,
            };
            let group = |at| groups.iter().find(|words| is_among(words, at));
            let at = place(&|at| group(at).is_some())?;
            tokens[at] = random.choice(group(at)?.split(' ').collect::<Vec<_>>())?.to_owned();
        }
    }
    Some(joined(&tokens))
}
