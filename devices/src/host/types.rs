//! What the types of the `gpu` dialect are on the host.

use egret_ir::{Attribute, FloatFormat, Module, OpId, Type, ValueId};

use crate::kernel::Element;

/// There is one queue, so a token says nothing.
pub const TOKEN: Type = Type::integer(1);

/// How LLVM stores a value of this type in a buffer.
pub fn element(ty: &Type) -> Option<Element> {
    let padded = |bits: u64| u32::try_from(bits.div_ceil(8).checked_next_power_of_two()?).ok();
    let width = |ty: &Type| if *ty == Type::Index { Some(64) } else { ty.width().map(u64::from) };
    Some(match ty {
        Type::Float(FloatFormat::F16) => Element::F16,
        Type::Float(FloatFormat::F32) => Element::F32,
        Type::Float(FloatFormat::F64) => Element::F64,
        Type::Index | Type::Integer(..=128, _) | Type::Float(_) => Element::Bytes(padded(width(ty)?)?),
        Type::Complex(part) => Element::Bytes(2 * element(part)?.bytes() as u32),
        Type::Vector(_) => {
            let sizes: Vec<u32> =
                ty.sizes().into_iter().map(|size| size?.try_into().ok()).collect::<Option<_>>()?;
            let (&lanes, rows) = sizes.split_last().unwrap_or((&1, &[]));
            let row = padded(u64::from(lanes) * width(ty.element())?)?;
            Element::Bytes(rows.iter().try_fold(row, |bytes, &count| bytes.checked_mul(count))?)
        }
        _ => return None,
    })
}

/// `None` if the type stays.
pub fn on_host(ty: &Type) -> Option<Type> {
    match ty {
        Type::Opaque(_) if ty.as_opaque() == Some("!gpu.async.token") => Some(TOKEN),
        Type::MemRef(memref) if memref.memory_space()?.dialect_body("#gpu.address_space").is_some() => {
            let mut plain = (**memref).clone();
            plain.attributes.pop();
            Some(Type::MemRef(plain.into()))
        }
        Type::Function(signature) => {
            let convert =
                |types: &[Type]| types.iter().map(|ty| on_host(ty).unwrap_or_else(|| ty.clone())).collect();
            Some(Type::function(convert(&signature.inputs), convert(&signature.results)))
                .filter(|new| new != ty)
        }
        _ => None,
    }
}

/// Changes each type in the module as [`on_host`] says.
pub fn convert_all(module: &mut Module) {
    let mut values: Vec<ValueId> = Vec::new();
    let mut properties: Vec<(OpId, String, Attribute)> = Vec::new();
    for op in module.walk(module.root()) {
        let blocks = op.regions().iter().flat_map(|&region| module.blocks(region));
        values.extend(blocks.flat_map(|&block| module.arguments(block)).chain(op.results()));
        for (name, value) in op.properties() {
            properties
                .extend(value.as_type().and_then(on_host).map(|ty| (op.id(), name.to_string(), ty.into())));
        }
    }
    for value in values {
        if let Some(ty) = on_host(module.type_of(value)) {
            module.set_type(value, ty);
        }
    }
    properties.into_iter().for_each(|(op, name, value)| module.set_property(op, &name, Some(value)));
}
