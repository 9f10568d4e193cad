//! What the verifier asks of rules on floats.

use crate::common::Scratch;

#[test]
fn a_divisor_needs_nsz_even_in_an_exponent() {
    let verified = |flags: &str| {
        let sides = format!("(exp (fdiv 1.0 (fadd ?x 0.0))) :under ({flags}) => (exp (fdiv 1.0 ?x))");
        Scratch::new().write("a.rules", format!("(version 1) (rule a {sides})")).egret("verify a.rules")
    };
    let refused = verified("reassoc");
    assert!(format!("{}{}", refused.stdout, refused.stderr).contains("it needs `nsz`"), "{refused:#?}");
    verified("reassoc nsz").succeeded();
}
