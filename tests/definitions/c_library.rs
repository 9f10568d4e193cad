//! The definitions of `sin` and the like say a little, and leave the rest to unknown functions. With
//! this machine's functions put in for those, each must give what the machine's function does.

use egret_rules::{Arithmetic, Concrete, Domain, FloatPrimitive, Format, Primitive, Scalar, Value};

struct Machine;

fn call(name: &str, operands: &[u128]) -> f64 {
    let [a, b] = [0, operands.len() - 1].map(|at| f64::from_bits(operands[at] as u64));
    match name {
        "sin" => a.sin(),
        "cos" => a.cos(),
        "tan" => a.tan(),
        "exp" => a.exp(),
        "exp2" => a.exp2(),
        "exp10" => 10f64.powf(a),
        "log" => a.ln(),
        "log2" => a.log2(),
        "log10" => a.log10(),
        "pow" => a.powf(b),
        _ => panic!("say here how the machine computes `{name}`"),
    }
}

impl Domain for Machine {
    type Bits = u128;

    fn constant(&mut self, width: u32, bits: u128) -> u128 {
        Concrete.constant(width, bits)
    }

    fn apply(&mut self, primitive: Primitive, width: u32, result_width: u32, operands: &[u128]) -> u128 {
        Concrete.apply(primitive, width, result_width, operands)
    }

    fn arithmetic(&mut self, operation: Arithmetic, from: Scalar, to: Scalar, operands: &[u128]) -> u128 {
        Concrete.arithmetic(operation, from, to, operands)
    }

    fn approximation(&mut self, function: FloatPrimitive, _: Format, operands: &[u128]) -> u128 {
        call(&function.name()[1..], operands).to_bits().into()
    }
}

#[test]
fn the_machines_functions_are_as_the_definitions_say() {
    let (library, double) = (egret_dialects::definitions(), Scalar::Float(Format::Double));
    let sizes = [0.0, 5e-324, 0.1, 0.5, 1.0, 2.0, 3.7, 1e300, f64::INFINITY, f64::NAN];
    let corners: Vec<u128> =
        sizes.iter().flat_map(|&it: &f64| [it, -it]).map(|it| it.to_bits().into()).collect();
    let ops: Vec<_> = library.ops().map(|(_, op)| op).filter(|op| op.is_approximate()).collect();
    assert_eq!(ops.len(), 10);
    for op in ops {
        for pair in corners.iter().flat_map(|&a| corners.iter().map(move |&b| [a, b])) {
            let (bits, flags) = (&pair[..op.arity()], vec![0; op.flags().len()]);
            let operands: Vec<_> = bits.iter().map(|&it| Value::integer(it, 0)).collect();
            let ours = op.evaluate(&mut Machine, &[double], &flags, &operands, None).value.bits;
            let (ours, theirs) = (f64::from_bits(ours as u64), call(op.name(), bits));
            let agree = ours.to_bits() == theirs.to_bits() || ours.is_nan() && theirs.is_nan();
            assert!(agree, "{} at {bits:x?} is {ours}, and {theirs} on the machine", op.name());
        }
    }
}
