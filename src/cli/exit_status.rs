//! Gives a compiled program an exit status, where its own `main` has none.

use egret_codegen::{Context, Module};
use inkwell::module::Linkage;

/// If `main` takes nothing and returns nothing, or Toy's tensor, puts one in its place that calls it and returns 0.
pub fn add<'c>(context: &'c Context, module: &Module<'c>, is_toy: bool) {
    let lacks_status = |main: &inkwell::values::FunctionValue| {
        main.count_basic_blocks() > 0
            && main.get_linkage() == Linkage::External
            && main.count_params() == 0
            && main.get_type().get_return_type().is_none_or(|ty| is_toy && ty.is_struct_type())
    };
    let Some(own) = module.get_function("main").filter(lacks_status) else { return };
    own.as_global_value().as_pointer_value().set_name("egret.main");
    own.set_linkage(Linkage::Internal);
    let main = module.add_function("main", context.i32_type().fn_type(&[], false), None);
    let builder = context.create_builder();
    builder.position_at_end(context.append_basic_block(main, ""));
    let call = builder.build_call(own, &[], "").expect("the builder is in a block");
    call.set_call_convention(own.get_call_conventions());
    builder.build_return(Some(&context.i32_type().const_zero())).expect("the builder is in a block");
}
