//! Reading and printing, with mlir-opt as the oracle.

mod common;

use common::{GENERIC, assert_errors, assert_round_trip, mlir_opt, read};
use egret_ir::{Attribute, FloatFormat, MAX_NESTING, PrintOptions, Registry, Type};

const GRAMMAR: &str = include_str!("inputs/grammar.mlir");

#[test]
fn the_whole_grammar_comes_back_the_same() {
    assert_round_trip(GRAMMAR, &Registry::new());
}

#[test]
fn long_dense_attributes_come_back_the_same() {
    let numbers = |modulus: u32| (0..120).map(|n| (n % modulus).to_string()).collect::<Vec<_>>().join(", ");
    let (small, bits) = (numbers(5), numbers(2));
    let values = format!(
        "dense<[{small}]> : tensor<120xi3>, dense<[{small}]> : tensor<120xi48>, dense<[{bits}]> : tensor<120xi1>"
    );
    assert_round_trip(&format!("\"t.a\"() {{x = [{values}]}} : () -> ()"), &Registry::new());
}

#[test]
fn written_locations_are_kept() {
    let text = r#"module { "t.a"() ({ ^b(%a: i1 loc(#late)): "t.b"() : () -> () loc("n"("b.c":2:3)) }) : () -> () loc(unknown) } loc(#late)
                  #early = loc("a.c":1:1)
                  #late = loc(callsite(#early at "f"))"#;
    let printed =
        read(text, &Registry::new()).unwrap().print(PrintOptions { locations: true, ..Default::default() });
    let with_locations = |text| mlir_opt(text, &["--mlir-print-debuginfo"]).unwrap();
    assert_eq!(with_locations(&printed), with_locations(text));
}

#[test]
fn an_op_without_a_location_gets_its_place_in_the_file() {
    let module = read("\n  \"t.a\"() : () -> ()", &Registry::new()).unwrap();
    assert!(
        module
            .print(PrintOptions { locations: true, generic: true, ..Default::default() })
            .contains(r#"loc("test.mlir":2:3)"#)
    );
}

#[test]
fn crlf_and_a_byte_order_mark_change_nothing() {
    let print = |text: &str| read(text, &Registry::new()).unwrap().print(GENERIC);
    assert_eq!(print(&format!("\u{feff}{}", GRAMMAR.replace('\n', "\r\n"))), print(GRAMMAR));
}

#[test]
fn floats_keep_their_bits() {
    use FloatFormat::{BF16, F8E4M3FN, F16, F32, F64, F80, F128};
    let mut random = fastrand::Rng::with_seed(1);
    let mut sample = Vec::new();
    for format in [F16, BF16, F32, F64, F80, F128, F8E4M3FN] {
        for round in 0..3000 {
            let bits = format.encode(random.f64()).filter(|_| round % 2 == 0).unwrap_or(random.u128(..));
            let value = Attribute::from_bits(&Type::Float(format), bits).unwrap();
            assert_eq!(value.to_string().parse().as_ref(), Ok(&value));
            if round < 100 && format.width() <= 64 {
                sample.push(value);
            }
        }
    }
    let sample = Attribute::array(sample);
    let back = mlir_opt(&format!("\"t.a\"() {{x = {sample}}} : () -> ()"), &[]).unwrap();
    let module = read(&back, &Registry::new()).unwrap();
    let members = module.op(module.ops(module.body())[0]).attribute("x").unwrap().as_array().unwrap();
    // mlir-opt writes the tiny format in decimal, which stays text.
    assert_eq!(members[..400], sample.as_array().unwrap()[..400]);
}

#[test]
fn errors_name_their_line() {
    assert_errors(include_str!("inputs/invalid.mlir"), &Registry::new());
}

#[test]
fn one_run_reports_several_errors() {
    let errors = read("module @a {}\nmodule @a {}\nmodule attributes {x} {}", &Registry::new()).unwrap_err();
    let places: Vec<_> = errors.as_slice().iter().map(|error| error.line_and_column()).collect();
    assert_eq!(places, [Some((2, 1)), Some((3, 1))]);
}

#[test]
fn deep_nesting_is_refused_before_the_stack_ends() {
    let refusal =
        |text: String| read(&text, &Registry::new()).unwrap_err().as_slice()[0].message().to_owned();
    let check = move || {
        let levels = MAX_NESTING - 2;
        let deep = format!("{}{}", "\"t.a\"() ({".repeat(levels), "}) : () -> ()".repeat(levels));
        assert_eq!(read(&deep, &Registry::new()).unwrap().print(GENERIC).matches("t.a").count(), levels);
        let openings = [
            ("", "module {"),
            ("#a = ", "["),
            ("#a = ", "{a = "),
            ("!a = ", "tuple<"),
            ("!a = ", "("),
            ("#a = dense<", "["),
            ("#a = loc(", "\"n\"("),
            ("#a = affine_map<() -> (", "-"),
            ("#a = ", "distinct[0]<"),
        ];
        for (prefix, opening) in openings {
            assert!(
                refusal(format!("{prefix}{}", opening.repeat(100_000))).contains("nested past the limit")
            );
        }
        let chain = |body: fn(usize) -> String| {
            (1..1000).fold("#a0 = 1\n".to_owned(), |text, n| text + &format!("#a{n} = {}\n", body(n - 1)))
        };
        assert!(refusal(chain(|n| format!("[#a{n}]"))).contains("nested past the limit"));
        assert!(refusal(chain(|n| format!("[#a{n}, #a{n}]"))).contains("expands past the limit"));
    };
    std::thread::Builder::new().stack_size(8 << 20).spawn(check).unwrap().join().unwrap();
}
