//! The two functions that a sequence stands for, run on small inputs.

use egret_ir::Source;
use egret_rules::model::{Action, Exit, Function};
use egret_rules::{Concrete, Domain, Format, Library, Scalar, Value};

/// `None` is poison.
type Lanes = Vec<Option<u128>>;

fn load(text: &str) -> Library {
    let mut library = egret_dialects::definitions();
    library.load(&Source::new("test.rules", text)).unwrap();
    library
}

/// What it returns and then what it has stored; `None` if it is undefined. A load gives its address.
fn run(library: &Library, function: &Function, arguments: &[Option<u128>]) -> Option<Lanes> {
    let (mut values, mut stored): (Lanes, Lanes) = Default::default();
    for step in &function.steps {
        let operands: Lanes = step.operands.iter().map(|it| values[it.index()]).collect();
        let bits: Vec<u128> = operands.iter().map(|it| it.unwrap_or(0)).collect();
        let types: Vec<Scalar> = step.operands.iter().map(|&it| function[it].ty).collect();
        values.push(match step.action {
            Action::Parameter(position) => arguments[position],
            Action::Constant(bits) => Some(bits),
            Action::Op(op, flags) => {
                let value = |it: &Option<u128>| Value::integer(it.unwrap_or(0), it.is_none().into());
                let (op, operands) = (library.op(op), operands.iter().map(value).collect::<Vec<_>>());
                let value = op.fold(&op.instantiate(&types, step.ty).unwrap(), flags, &operands).value;
                (value.poison == 0).then_some(value.bits)
            }
            Action::Primitive(primitive) => {
                Some(Concrete.apply(primitive, types[types.len() - 1].width(), step.ty.width(), &bits))
            }
            Action::Arithmetic(operation) => Some(operation.fold(types[0], step.ty, &bits)),
            Action::IsPoison => Some(operands[0].is_none().into()),
            Action::Require => Some(operands[0].filter(|&it| it == 1)?),
            Action::RequireDefined => Some(operands[0]?),
            Action::Load(_) => operands[0],
            Action::Store(_) => {
                stored.push(operands[0]);
                None
            }
            _ => None,
        });
    }
    let Exit::Return(lanes) = &function.blocks[0].exit else { panic!("a sequence returns") };
    Some(lanes.iter().map(|lane| values[lane.index()]).chain(stored).collect())
}

fn sides(rule: &str, types: &[Scalar], arguments: &[Option<u128>]) -> [Option<Lanes>; 2] {
    let library = load(&format!("(rule r {rule})"));
    library.rules()[0].functions(&library, types).unwrap().map(|side| run(&library, &side, arguments))
}

const BYTE: Scalar = Scalar::Int(8);

#[test]
fn the_left_side_is_undefined_where_the_rule_does_not_apply() {
    let rule = "(seq (ret (and ?x (const ?c)))) :when (ule (unsigned-max ?x) ?c) => (seq (ret ?x))";
    let applies = |arguments: [Option<u128>; 3]| sides(rule, &[BYTE], &arguments)[0].is_some();
    assert!(applies([Some(5), Some(7), Some(6)]));
    assert!(applies([None, Some(7), Some(0)]), "a fact says nothing of poison");
    assert!(!applies([Some(5), Some(7), Some(4)]), "the fact is false");
    assert!(!applies([Some(5), Some(7), Some(8)]), "the guard is false");
    assert!(!applies([Some(0), None, Some(0)]) && !applies([Some(0), Some(7), None]));
}

#[test]
fn flags_and_constants_are_computed() {
    let rule = "(seq (store (sub (:nsw ?s) ?x (const ?c)) ?p)) => (seq (store (add (:nsw (not ?s)) ?x (const (neg ?c))) ?p))";
    let stored = |flag| sides(rule, &[BYTE], &[flag, 128, 1, 0].map(Some)).map(|side| side.unwrap()[0]);
    assert_eq!((stored(0), stored(1)), ([Some(127), None], [None, Some(127)]));
    let rule = "(seq (ret (fdiv ?x (const ?c)))) => (seq (ret (fmul ?x (const (fdiv 1.0 ?c)))))";
    let float = |number: f32| Some(u128::from(number.to_bits()));
    let results = sides(rule, &[Scalar::Float(Format::Single)], &[float(3.0), float(4.0)]);
    assert_eq!(results, [Some(vec![float(0.75)]), Some(vec![float(0.75)])]);
}

#[test]
fn loaded_names_are_returned_in_the_order_of_the_left_side() {
    let rule =
        "(seq (load ?v ?p) (load (: ?w ?v) ?q) (ret null)) => (seq (let ?w 9) (load ?v ?p) (ret null))";
    let results = sides(rule, &[BYTE], &[Some(1), Some(2)]);
    assert_eq!(results, [[0, 1, 2], [0, 1, 9]].map(|lanes| Some(lanes.map(Some).to_vec())));
}

#[test]
fn memory_holds_whole_bytes_and_only_a_sequence_has_functions() {
    let library = load("(rule r (seq (store ?a ?p)) => (seq)) (rule s (add ?x 0) => ?x)");
    let has_functions = |rule: usize, ty| library.rules()[rule].functions(&library, &[ty]).is_some();
    assert!(has_functions(0, Scalar::Int(24)));
    assert!(
        !has_functions(0, Scalar::Int(7)) && !has_functions(0, Scalar::Pointer) && !has_functions(1, BYTE)
    );
}

#[test]
fn a_rewrite_is_the_sequence_that_it_spells_under_a_name_of_its_own() {
    let text = "(rewrite ((Store (Trunc (Sub nuw i32 (i32 x) (i32 1)) i8) (ptr p)) (Ret (ptr null))) ((Ret (ptr null))))";
    let native =
        "(rule r (seq (store (: (trunc (sub :nuw (: ?x i32) 1)) i8) ?p) (ret null)) => (seq (ret null)))";
    let library = load(&[text, native, &text.replace("(i32 1)", "(i32 2)")].concat());
    let [first, native, other] = library.rules() else { panic!("three rules") };
    assert_eq!(first.fingerprint(), native.fingerprint());
    assert!(first.name().starts_with("rewrite/store-trunc-sub-ret-") && first.name() != other.name());
    assert_eq!(load(&text.replace(' ', " ; layout\n")).rules()[0].name(), first.name());
    let [left, _] = first.functions(&library, &[]).unwrap();
    let labels: Vec<String> =
        left.labels.iter().map(|label| format!("{}{}", label.name, label.text)).collect();
    assert_eq!([&labels[0], &labels[3], &labels[6]], ["?x", "(sub :nuw ?x 1)", "(ret null)"]);
}
