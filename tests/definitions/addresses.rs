//! Ties the indexed addresses to `ptradd`, which is held to LLVM. The language reference defines a
//! `getelementptr` as that step, by a product that has `nsw` for `nusw`, and `nuw` for `nuw`.

use crate::common::Scratch;

#[test]
fn an_indexed_address_is_a_step_by_the_product() {
    let mut rules = "(version 1)\n".to_owned();
    let flags = [("", ""), (":nuw", ":nuw"), (":nusw", ":nsw"), (":inbounds :nusw", ":nsw")];
    for ((step, product), number) in flags.into_iter().zip(0..) {
        for (size, index) in [(12, "(: ?i i64)"), (8, "(sext (: ?i i8))")] {
            let narrow = index.strip_prefix("(sext ").map_or(index, |rest| &rest[..rest.len() - 1]);
            let indexed = format!("(ptrindex {step} ?p {narrow} {size})");
            let stepped = format!("(ptradd {step} ?p (mul {product} {index} {size}))");
            rules += &format!("(rule there-{number}-{size} {indexed} => {stepped})\n");
            rules += &format!("(rule back-{number}-{size} {stepped} => {indexed})\n");
        }
    }
    rules += "(rule field (ptrfield ?p (: ?i i16) 24 (const ?c)) => (ptradd (ptrindex ?p ?i 24) ?c))";
    Scratch::new().write("ties.rules", rules).egret("verify ties.rules").ended(0, &["17 proved"]);
}
