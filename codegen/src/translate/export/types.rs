//! Types.

use std::rc::Rc;

use egret_dialects::LlvmType;
use egret_ir::{Dimension, Type};
use rustc_hash::FxHashMap;

use super::{Exporter, Written, joined};
use crate::limits::MAX_LANES;
use crate::translate::names::{FLOATS, quoted};

#[derive(Default)]
pub struct Table {
    /// LLVM's text for that of each type of the dialect.
    known: FxHashMap<String, Rc<str>>,
    bodies: FxHashMap<String, String>,
    /// A line for each struct that has a name.
    pub definitions: String,
}

impl Exporter<'_> {
    pub(super) fn ty(&self, ty: &Type) -> Written<Rc<str>> {
        let unknown = || format!("has the type `{ty}`, which LLVM lacks");
        Ok(match ty {
            Type::Integer(width, _) => format!("i{width}").into(),
            Type::Float(_) => {
                FLOATS.iter().find(|pair| pair.0 == ty.to_string()).ok_or_else(unknown)?.1.into()
            }
            Type::Vector(vector) => match vector.shape.as_deref() {
                Some([Dimension::Fixed(lanes) | Dimension::Scalable(lanes)]) if *lanes > MAX_LANES => {
                    return Err(format!("has the type `{ty}`, which is past the limit of {MAX_LANES} lanes"));
                }
                Some([Dimension::Fixed(lanes)]) => format!("<{lanes} x {}>", self.ty(ty.element())?).into(),
                Some([Dimension::Scalable(lanes)]) => {
                    format!("<vscale x {lanes} x {}>", self.ty(ty.element())?).into()
                }
                _ => return Err(unknown()),
            },
            _ => {
                let written = ty.as_opaque().ok_or_else(unknown)?;
                if let Some(known) = self.types.borrow().known.get(written) {
                    return Ok(known.clone());
                }
                let text: Rc<str> =
                    self.compound(&*LlvmType::of(ty).ok_or_else(unknown)?)?.ok_or_else(unknown)?.into();
                self.types.borrow_mut().known.insert(written.to_owned(), text.clone());
                text
            }
        })
    }

    /// `void` for none.
    pub(super) fn result(&self, ty: Option<&Type>) -> Written<Rc<str>> {
        ty.map_or(Ok("void".into()), |ty| self.ty(ty))
    }

    fn type_list(&self, types: &[Type], more: impl IntoIterator<Item = String>) -> Written {
        joined(types.iter().map(|ty| Ok(self.ty(ty)?.to_string())).chain(more.into_iter().map(Ok)))
    }

    fn compound(&self, view: &LlvmType) -> Written<Option<String>> {
        Ok(Some(match view {
            LlvmType::Void => "void".into(),
            LlvmType::Plain(keyword) => (*keyword).into(),
            LlvmType::Pointer(0) => "ptr".into(),
            LlvmType::Pointer(space) => format!("ptr addrspace({space})"),
            LlvmType::Array(length, element) => format!("[{length} x {}]", self.ty(element)?),
            LlvmType::Function { result, parameters, is_variadic } => {
                let parameters = self.type_list(parameters, is_variadic.then(|| "...".into()))?;
                format!("{} ({parameters})", self.result(result.as_ref())?)
            }
            LlvmType::Target(name, types, numbers) => {
                let rest = self.type_list(types, numbers.iter().map(u32::to_string))?;
                format!("target({}{}{rest})", quoted(name), if rest.is_empty() { "" } else { ", " })
            }
            LlvmType::Struct { name, is_packed, members } => {
                let body = match members {
                    Some(members) => braced(&self.type_list(members, [])?, *is_packed),
                    None => "opaque".into(),
                };
                let Some(name) = name else { return Ok(Some(body)) };
                self.named(format!("%{}", quoted(name)), body)?
            }
            _ => return Ok(None),
        }))
    }

    fn named(&self, name: String, body: String) -> Written {
        let mut table = self.types.borrow_mut();
        match table.bodies.get(&name) {
            Some(known) if *known != body => {
                return Err(format!("gives the struct {} a second body", &name[1..]));
            }
            Some(_) => {}
            None => {
                table.definitions += &format!("{name} = type {body}\n");
                table.bodies.insert(name.clone(), body);
            }
        }
        Ok(name)
    }
}

/// A struct, or a value of one.
pub fn braced(members: &str, is_packed: bool) -> String {
    if is_packed { format!("<{{ {members} }}>") } else { format!("{{ {members} }}") }
}
