use egret_rules::*;
pub trait Interim {
    fn guard_text(&self, n: usize) -> String {
        format!("guard {n}")
    }
    fn name(&self) -> &'static str {
        "lanes"
    }
    fn show(&self, b: u128) -> String {
        b.to_string()
    }
}
impl Interim for Rule {}
impl Interim for LaneOp {}
impl Interim for Format {}
