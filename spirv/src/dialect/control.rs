//! Structured control flow: regions whose blocks meet again in the last one.

use egret_ir::{Constraint, Op, OpDefinition, Traits, Type};

use super::{Checked, EXIT, bracketed, is_flags, keyword, require};

pub fn ops() -> Vec<OpDefinition> {
    let passed = || Constraint::any().many();
    vec![
        construct("selection", "selection_control", 2)
            .summary("Branches at the end of its first block. Its last block is where the branches meet."),
        construct("loop", "loop_control", 4).summary(
            "A loop. Its first block goes to the second, the header; the last but one goes back there; the last \
             is the way out.",
        ),
        OpDefinition::new("spirv.mlir.merge", EXIT)
            .summary("Leaves a selection or a loop, with its results.")
            .operand("values", passed())
            .format("attr-dict ($values^ : type($values))?")
            .verifier(|op| {
                let parent = op.parent().filter(|it| matches!(it.name(), "spirv.mlir.selection" | "spirv.mlir.loop"));
                let (module, parent) = (op.module(), parent.ok_or("must be directly inside a selection or a loop")?);
                let fits = module.types_of(op.operands()).eq(module.types_of(parent.results()));
                require(fits, "needs operands of the types of its parent's results")
            }),
        OpDefinition::new("spirv.Branch", EXIT)
            .summary("Goes to a block.")
            .operand("values", passed())
            .successor("target", Some("values"))
            .format("$target (`(` $values^ : type($values) `)`)? attr-dict"),
        OpDefinition::new("spirv.BranchConditional", EXIT)
            .summary("Goes to one of two blocks.")
            .operand("condition", Constraint::exactly(Type::integer(1)))
            .operand("true_values", passed())
            .operand("false_values", passed())
            .successor("true_target", Some("true_values"))
            .successor("false_target", Some("false_values"))
            .format(
                "$condition, $true_target (`(` $true_values^ : type($true_values) `)`)? , \
                 $false_target (`(` $false_values^ : type($false_values) `)`)? attr-dict",
            ),
        OpDefinition::new("spirv.Return", EXIT).summary("Leaves a function that has no result.").format("attr-dict"),
    ]
}

fn construct(name: &str, control: &'static str, least_blocks: usize) -> OpDefinition {
    OpDefinition::new(&format!("spirv.mlir.{name}"), Traits::SSA_REGIONS | Traits::FIXED_REGIONS)
        .result("values", Constraint::any().many())
        .property(control, bracketed(control, is_flags))
        .region("body")
        .syntax(
            move |parser, parts| {
                let word = |parser: &mut egret_ir::Parser| super::word(parser, control, is_flags);
                let word = if parser.eat("control") { parser.within("(", ")", word)? } else { "None".into() };
                parts.set(control, keyword(control, &word));
                if parser.eat("->") {
                    parts.results = parser.separated(|parser| parser.ty())?;
                }
                parts.regions.push(parser.region(&[])?);
                Ok(())
            },
            move |printer, op| {
                let word = super::word_of(op, control, control).filter(|word| !word.contains('|'))?;
                op.attributes().is_empty().then_some(())?;
                if word != "None" {
                    printer.text(" control(").text(word).text(")");
                }
                if !op.results().is_empty() {
                    printer.text(" -> ").types_of(op.results());
                }
                printer.text(" ").region(op.regions()[0], egret_ir::RegionStyle::FULL).done()
            },
        )
        .verifier(move |op| verify_construct(op, least_blocks))
}

fn verify_construct(op: Op, least_blocks: usize) -> Checked {
    let module = op.module();
    let blocks = module.blocks(op.regions()[0]);
    let Some(&last) = blocks.last() else { return Ok(()) };
    require(blocks.len() >= least_blocks, &format!("needs at least {least_blocks} blocks"))?;
    let only_merges = matches!(*module.ops(last), [only] if module.op(only).name() == "spirv.mlir.merge");
    require(only_merges, "needs a last block that holds just a `spirv.mlir.merge`")
}
