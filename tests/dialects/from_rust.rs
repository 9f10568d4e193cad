//! A dialect that is defined in Rust, through the `egret` facade alone.

use egret::dialects::{apply_lowerings, definitions, interpret, load_dialect, reference, registry};
use egret::egraph::Engine;
use egret::ir::{Constraint, Module, OpDefinition, OpParts, Property, Registry, Source, Step, Traits, Type};
use egret::passes::{Conversion, canonicalize, saturate};
use egret::rules::ProofTable;
use egret::verify::{Options, Verdict, prove_into};

const PURE: Traits = Traits::PURE.union(Traits::NO_MEMORY_EFFECT);

fn unary(name: &str) -> OpDefinition {
    OpDefinition::new(name, PURE)
        .operand("input", Constraint::exactly(Type::integer(32)))
        .result("output", Constraint::exactly(Type::integer(32)))
}

fn read(body: &str, registry: &Registry) -> Module {
    let text = format!("func.func @f(%x: i32) -> i32 {{\n{body}\nreturn %r : i32\n}}");
    Module::parse(&Source::new("in.mlir", &text), registry).unwrap()
}

#[test]
fn an_op_gets_a_meaning_proved_rules_and_a_page() {
    let (mut registry, mut library) = (registry().clone(), definitions());
    registry.define(unary("nn.relu").summary("Makes a negative number zero.").format("$input attr-dict"));
    let meaning = "(defop nn.relu ((x ?t)) -> ?t :value (smax x 0))
        (rule relu-twice (nn.relu (nn.relu ?x)) => (nn.relu ?x))
        (lowering lower-relu (nn.relu (: ?x i32)) => (select (slt ?x 0) 0 ?x))";
    load_dialect(&Source::new("nn.rules", meaning), &mut registry, &mut library).unwrap();
    let mut proofs = ProofTable::default();
    for rule in library.rules() {
        let verdict = prove_into(&mut proofs, &library, rule, Options::default()).verdict;
        assert!(matches!(verdict, Verdict::Proved(_)), "`{}` is not proved", rule.name());
    }
    let rules: Vec<_> = library.rules().iter().filter_map(|rule| proofs.get(rule)).collect();

    let mut module = read("%once = nn.relu %x\n%r = nn.relu %once", &registry);
    let results = |module: &Module| {
        module.verify().unwrap();
        ["-4", "9"]
            .map(|x| interpret(module, &library, "f", &[x], &mut Vec::new()).unwrap().results[0].to_string())
    };
    assert_eq!(results(&module), ["0", "9"]);
    saturate(&mut module, &Engine::new(&library, &rules)).unwrap();
    assert_eq!(module.to_string().matches("nn.relu").count(), 1);
    apply_lowerings(&mut module, &library, &rules).unwrap();
    assert!(!module.to_string().contains("nn.") && module.to_string().contains("arith.select"));
    assert_eq!(results(&module), ["0", "9"]);

    let page = reference(&registry, &library, "nn").unwrap();
    assert!(
        ["Makes a negative", "nn.relu $input", "(smax x 0)", "lower-relu"].iter().all(|it| page.contains(it))
    );
}

#[test]
fn verifiers_canonicalizers_and_conversions_are_closures() {
    let times = |op: egret::ir::Op| op.property("times").and_then(|it| it.as_integer()).unwrap_or(0);
    let mut registry = registry().clone();
    registry.define(
        unary("my.square")
            .property("times", Property::number(Type::integer(64)))
            .format("$input x $times attr-dict")
            .verifier(move |op| if times(op) < 0 { Err("cannot take roots".into()) } else { Ok(()) })
            .canonicalizer(move |builder, op| match builder.module().op(op) {
                op if times(op) == 0 => Step::Replace(op.operands().to_vec()),
                _ => Step::Keep,
            }),
    );
    let errors = read("%r = my.square %x x -1", &registry).verify().unwrap_err();
    assert!(errors.to_string().contains("cannot take roots"));

    let mut module = read("%same = my.square %x x 0\n%r = my.square %same x 2", &registry);
    canonicalize(&mut module);
    assert_eq!(module.to_string().matches("my.square").count(), 1);
    let conversion = Conversion::default().pattern("my.square", move |builder, converting| {
        let count = times(builder.module().op(converting.op));
        let square = |x, _| builder.value("arith.muli", OpParts::new([x, x], [Type::integer(32)]));
        Ok(Some(vec![(0..count).fold(converting.operands[0], square)]))
    });
    conversion.apply_partial(&mut module).unwrap();
    assert_eq!(
        interpret(&module, &definitions(), "f", &["3"], &mut Vec::new()).unwrap().results[0].to_string(),
        "81"
    );
}
