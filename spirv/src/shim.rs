use egret_ir::*;
pub fn expand_math(_: &mut Module, _: OpId, _: &dyn Fn(Op) -> bool) -> Result<(), Diagnostic> {
    Ok(())
}
pub mod gpu {
    use egret_ir::*;
    pub struct Kernel<'m> {
        pub parameters: &'m [ValueId],
        pub workgroup: &'m [ValueId],
        pub private: &'m [ValueId],
    }
    impl<'m> Kernel<'m> {
        pub fn of(_: Op<'m>) -> Self {
            todo!()
        }
    }
    pub fn axis(_: Op) -> usize {
        0
    }
    pub fn known_block_size(_: Op) -> Option<[i64; 3]> {
        None
    }
}
