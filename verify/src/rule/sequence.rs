//! A sequence rule at given types: two functions, of which the second must refine the first.

use egret_rules::model::Block;

use super::instance::Instance;
use crate::function;
use crate::inquiry::{Inquiry, Verdict, joined};

impl Instance<'_> {
    /// A rule does not know the byte order, so it must hold in both.
    pub fn judge_sequence(&self, inquiry: &mut Inquiry, name: &str) -> Verdict<()> {
        let Some(mut sides) = self.rule.functions(self.library, self.types) else {
            return Verdict::Unknown("it has no model".to_owned());
        };
        for (is_big_endian, order) in [(false, "little-endian"), (true, "big-endian")] {
            sides.iter_mut().for_each(|side| side.is_big_endian = is_big_endian);
            let verdict = inquiry.under(&joined(&[name, order]), |inquiry| {
                function::judge(self.library, &sides[0], &sides[1], inquiry)
            });
            match verdict {
                Verdict::Proved(_) => {}
                Verdict::Refuted(mut example) => {
                    example.sides = ["left", "right"];
                    example.mends.clear();
                    let failure = example
                        .failure
                        .replace("in the source", "on the left")
                        .replace("in the target", "on the right");
                    let failure = failure.replace("source", "left side").replace("target", "right side");
                    example.failure =
                        if is_big_endian { format!("on a big-endian machine, {failure}") } else { failure };
                    return Verdict::Refuted(example);
                }
                Verdict::Unknown(reason) => return Verdict::Unknown(reason),
            }
        }
        Verdict::Proved(())
    }

    /// False only if the left side, with its guards, is shown to be undefined always.
    pub fn sequence_may_apply(&self, inquiry: &Inquiry) -> bool {
        let Some([left, mut undefined]) = self.rule.functions(self.library, self.types) else { return false };
        undefined.blocks = vec![Block::default()];
        let options = inquiry.aside(std::time::Duration::from_secs(1));
        !matches!(function::validate(self.library, &left, &undefined, options).verdict, Verdict::Proved(_))
    }
}
