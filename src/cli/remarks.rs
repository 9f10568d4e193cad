//! The text of `--explain` and `--why-not`.

use std::cmp::Reverse;

use egret_dialects::choice;
use egret_egraph::{Questions, Remark};
use egret_rules::ProvedRule;

use super::args::SaturationArgs;
use super::failure::{Failure, Outcome};
use super::rule_set::{RuleSet, patterns};

/// For one name after `--why-not`, this many of the nearest misses are shown.
const NEAREST: usize = 3;

/// `rules` are those that may fire.
pub fn questions(set: &RuleSet, rules: &[ProvedRule], args: &SaturationArgs) -> Outcome<Questions> {
    let mut questions = Questions::default();
    questions.explain = args.explain;
    for (pattern, name) in patterns(&args.why_not, &set.library)?.iter().zip(&args.why_not) {
        let asked: Vec<usize> =
            (0..rules.len()).filter(|&number| pattern.matches(rules[number].rule().name())).collect();
        if asked.is_empty() {
            return Err(Failure::bad_input(format!(
                "`{name}` cannot fire: --only-rules, --disable-rules or the target leaves it out"
            )));
        }
        questions.why_not.extend(asked);
    }
    questions.why_not.sort_unstable();
    questions.why_not.dedup();
    Ok(questions)
}

/// The changes in their order, and then for each family of rules where it came nearest.
pub fn describe(remarks: &[Remark], questions: &Questions, rules: &[ProvedRule]) -> String {
    let show = |remark: &Remark| format!("@{}: {}\n", remark.function.escape_debug(), remark.text);
    let mut text: String = remarks.iter().filter(|remark| remark.miss.is_none()).map(show).collect();
    let family = |number: &usize| choice::family(rules[*number].rule().name());
    for members in questions.why_not.chunk_by(|a, b| family(a) == family(b)) {
        let own = remarks
            .iter()
            .filter_map(|remark| Some((remark.miss.filter(|it| members.contains(&it.0))?, remark)));
        let mut misses: Vec<((usize, u32), &Remark)> = own.collect();
        misses.sort_by_key(|&((_, nearness), _)| Reverse(nearness));
        let (first, best) = (rules[members[0]].rule(), misses.first().map_or(0, |it| it.0.1));
        text += &format!("why not {} ({}):\n", family(&members[0]), first.place());
        if best == 0 {
            text += &format!(
                "  {}\n",
                misses.first().map_or("there is no function to optimise", |it| &it.1.text)
            );
            continue;
        }
        misses.retain(|&((_, nearness), _)| nearness == best);
        for &((rule, _), remark) in misses.iter().take(NEAREST) {
            let member =
                if members.len() > 1 { format!("as {}, ", rules[rule].rule().name()) } else { String::new() };
            text += &format!("  {member}in {}", show(remark).trim_end().replace('\n', "\n  ") + "\n");
        }
        if misses.len() > NEAREST {
            text += &format!("  and {} more as near\n", misses.len() - NEAREST);
        }
    }
    text
}
