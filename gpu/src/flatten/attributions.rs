//! The workgroup and private memory of a flat kernel, which is all static and of one axis.

use egret_dialects::internals::gpu::address_space;
use egret_ir::{BlockId, Builder, Diagnostic, OpId, Type, ValueId};

use crate::layout::{Layout, bytes_of, is_row_major, is_scalar};

pub struct Attributions {
    entry: BlockId,
    pub workgroup: Vec<ValueId>,
    pub private: Vec<ValueId>,
    /// What stands for the dynamic workgroup memory, once that is used.
    pub dynamic: Option<Layout>,
    dynamic_bytes: Option<i64>,
}

impl Attributions {
    pub fn new(entry: BlockId, dynamic_bytes: Option<i64>) -> Self {
        Self { entry, workgroup: Vec::new(), private: Vec::new(), dynamic: None, dynamic_bytes }
    }

    pub fn add(
        &mut self,
        builder: &mut Builder,
        ty: &Type,
        space: &str,
        at: OpId,
    ) -> Result<Layout, Diagnostic> {
        let count = ty.shaped().and_then(|it| i64::try_from(it.count()?).ok());
        let Some(count) = count.filter(|_| is_row_major(ty) && is_scalar(ty.element())) else {
            let message = format!(
                "{space} memory needs static sizes, no layout, and numbers as elements, unlike `{ty}`"
            );
            return Err(builder.module().op(at).error(message));
        };
        let row = Type::memref([Some(count.max(1))], ty.element().clone(), None, Some(address_space(space)));
        let value = builder.module_mut().append_argument(self.entry, row);
        if space == "workgroup" { &mut self.workgroup } else { &mut self.private }.push(value);
        Ok(Layout::of_type(builder, value, ty, |_, _| unreachable!("the type is static")))
    }

    /// All of the dynamic workgroup memory, as a row of such elements.
    pub fn dynamic(&mut self, builder: &mut Builder, element: &Type, at: OpId) -> Result<Layout, Diagnostic> {
        let op = builder.module().op(at);
        let layout = match (self.dynamic.clone(), self.dynamic_bytes) {
            (Some(known), _) if builder.type_of(known.memref).element() == element => known,
            (Some(_), _) => {
                return Err(op.error("dynamic workgroup memory can hold only one type of element"));
            }
            (None, None) => {
                return Err(op.error("dynamic workgroup memory needs a constant size at each launch"));
            }
            (None, Some(bytes)) => {
                let ty = Type::memref([Some(bytes.max(0) / bytes_of(element))], element.clone(), None, None);
                self.add(builder, &ty, "workgroup", at)?
            }
        };
        Ok(self.dynamic.insert(layout).clone())
    }
}
