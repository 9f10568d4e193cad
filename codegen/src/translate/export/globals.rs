//! What stands at the top of a module, but for functions.

use egret_dialects::llvm_keyword;
use egret_ir::{Attribute, AttributeKind, Op, Parser, Type};

use super::bulk::Bulk;
use super::{Exporter, Written, joined, list, marked, numbered, property, short_name, string, symbol};
use crate::translate::names::{FLAG_BEHAVIOURS, quoted};

/// The lists of named metadata, each with the text of its nodes.
pub struct Metadata([(&'static str, Vec<String>); 3]);

impl Metadata {
    pub fn new(root: Op) -> Self {
        let producer = root.attribute("llvm.ident").and_then(Attribute::as_str);
        let producer = producer.map(|name| format!("!{}", quoted(name))).into_iter().collect();
        Self([
            ("llvm.module.flags", Vec::new()),
            ("llvm.linker.options", Vec::new()),
            ("llvm.ident", producer),
        ])
    }

    pub fn text(&self) -> String {
        let (mut text, mut next) = (String::new(), 0);
        for (name, nodes) in self.0.iter().filter(|(_, nodes)| !nodes.is_empty()) {
            let numbers: Vec<String> =
                (next..next + nodes.len()).map(|number| format!("!{number}")).collect();
            text += &format!("!{name} = !{{{}}}\n", numbers.join(", "));
            text.extend(numbers.iter().zip(nodes).map(|(number, node)| format!("{number} = !{{{node}}}\n")));
            next += nodes.len();
        }
        text
    }
}

pub fn name_of(op: Op) -> Written {
    Ok(format!("@{}", string(property(op, "sym_name")?)?))
}

/// The keyword of a property and a space, unless it is `default`.
pub fn keyword(op: Op, name: &str, default: &str) -> String {
    llvm_keyword(op, name).filter(|&word| word != default).map(|word| format!("{word} ")).unwrap_or_default()
}

/// The linkage and the visibility, each before a space.
pub fn reach(op: Op) -> String {
    keyword(op, "linkage", "external")
        + marked(op, "dso_local", "dso_local ")
        + &keyword(op, "visibility_", "default")
}

/// The section, the comdat and the alignment, each after `separator`.
pub fn placement(op: Op, separator: &str) -> Written {
    let mut text = String::new();
    if let Some(section) = op.property("section") {
        text += &format!("{separator}section {}", string(section)?);
    }
    if let Some(comdat) = op.property("comdat") {
        let AttributeKind::Symbol(path) = comdat.kind() else {
            return Err("needs a symbol as its comdat".into());
        };
        text.extend(path.last().map(|name| format!("{separator}comdat(${})", quoted(&**name))));
    }
    Ok(text + &numbered(op, "alignment", &format!("{separator}align ")))
}

fn held_type<'m>(op: Op<'m>, name: &str) -> Written<&'m Type> {
    property(op, name)?.as_type().ok_or_else(|| format!("needs a type as its `{name}`"))
}

impl Exporter<'_> {
    pub(super) fn global(&self, op: Op, metadata: &mut Metadata) -> Written {
        let opening = || -> Written {
            let thread = marked(op, "thread_local_", "thread_local ");
            Ok(format!("{}{thread}{}", reach(op), keyword(op, "unnamed_addr", "")))
        };
        let [(_, flags), (_, options), _] = &mut metadata.0;
        match short_name(op)? {
            "mlir.global" => return self.variable(op, &opening()?),
            "mlir.alias" => {
                let target = self.initial_value(op)?.ok_or("needs a region")?;
                return Ok(format!(
                    "{} = {}alias {}, {target}",
                    name_of(op)?,
                    opening()?,
                    self.ty(held_type(op, "alias_type")?)?
                ));
            }
            "mlir.ifunc" => {
                let (ty, pointer) =
                    (self.ty(held_type(op, "i_func_type")?)?, self.ty(held_type(op, "resolver_type")?)?);
                let resolver = symbol(property(op, "resolver")?)?;
                return Ok(format!("{} = {}ifunc {ty}, {pointer} {resolver}", name_of(op)?, opening()?));
            }
            "comdat" => return self.module.walk(op.id()).skip(1).map(comdat).collect(),
            "module_flags" => {
                for flag in list(op, "flags") {
                    flags.extend(module_flag(flag)?);
                }
            }
            "linker_options" => {
                options.push(joined(list(op, "options").iter().map(|it| Ok(format!("!{}", string(it)?))))?)
            }
            _ => return Err("must be inside a function".into()),
        }
        Ok(String::new())
    }

    /// What the op's region gives, after its type.
    fn initial_value(&self, op: Op) -> Written<Option<String>> {
        let Some(block) = op.entry(0) else { return Ok(None) };
        let mut ops = self.module.ops(block).iter().map(|&op| self.module.op(op));
        if let Some(stray) = ops.find(|op| op.effects().is_none_or(|effects| !effects.is_empty())) {
            return Err(format!("cannot run `{}` before the program starts", stray.name()));
        }
        self.module.last_op(block).map(|last| self.typed_expression(last.operands()[0], 0)).transpose()
    }

    fn variable(&self, op: Op, opening: &str) -> Written {
        let (ty, linkage) =
            (held_type(op, "global_type")?, llvm_keyword(op, "linkage").unwrap_or("external"));
        let (written, mut external) = (self.ty(ty)?, "");
        let content = match (self.initial_value(op)?, op.property("value")) {
            (Some(computed), _) => computed,
            (None, Some(value)) => match op.symbol_name().and_then(|name| Bulk::of(name, value, ty)) {
                // LLVM must see the value of a `common` global, to refuse it.
                Some(bulk) if linkage != "common" => {
                    self.spend(bulk.count)?;
                    self.bulk.borrow_mut().push(bulk);
                    format!("{written} zeroinitializer")
                }
                _ => format!("{written} {}", self.literal(value, ty)?),
            },
            (None, None) if matches!(linkage, "external" | "extern_weak") => {
                external = if linkage == "external" { "external " } else { "" };
                written.to_string()
            }
            (None, None) => format!("{written} undef"),
        };
        let space = op.property("addr_space").and_then(Attribute::as_bits).unwrap_or(0);
        let kind = if op.property("constant").is_some() { "constant" } else { "global" };
        let elsewhere = marked(op, "externally_initialized", "externally_initialized ");
        let attributes = super::attributes::passed_through(list(op, "target_specific_attrs"))?;
        Ok(format!(
            "{} = {external}{opening}addrspace({space}) {elsewhere}{kind} {content}{}{attributes}",
            name_of(op)?,
            placement(op, ", ")?
        ))
    }
}

fn comdat(selector: Op) -> Written {
    let kind = llvm_keyword(selector, "comdat").filter(|_| selector.name() == "llvm.comdat_selector");
    let kind = kind.ok_or("may hold only `llvm.comdat_selector`")?;
    Ok(format!("${} = comdat {kind}\n", string(property(selector, "sym_name")?)?))
}

/// The node of a flag. There is none for a profile, which is only a hint.
fn module_flag(flag: &Attribute) -> Written<Option<String>> {
    let parts = Parser::whole(flag.dialect_body("#llvm.mlir.module_flag").unwrap_or_default(), |parser| {
        let behaviour = parser.one_of(&FLAG_BEHAVIOURS)? + 1;
        parser.expect(",")?;
        let key = parser.string()?;
        parser.expect(",")?;
        Ok((behaviour, key, parser.attribute()?))
    });
    let unknown = || format!("cannot have the flag `{flag}`");
    let (behaviour, key, value) = parts.map_err(|_| unknown())?;
    let value = match value.as_integer() {
        _ if matches!(&key[..], b"CG Profile" | b"ProfileSummary") => return Ok(None),
        Some(number) => format!("i{} {number}", value.ty().and_then(Type::width).ok_or_else(unknown)?),
        None => format!("!{}", string(&value)?),
    };
    Ok(Some(format!("i32 {behaviour}, !{}, {value}", quoted(key))))
}

/// The one list of `ctors` or `dtors` that `ops` give together.
pub fn routines(kind: &str, ops: &[Op]) -> Written {
    let rows =
        ops.iter().flat_map(|&op| list(op, kind).iter().zip(list(op, "priorities")).zip(list(op, "data")));
    let row = |((function, priority), data): ((&Attribute, &Attribute), &Attribute)| {
        let priority = priority.as_integer().ok_or("needs integers as its priorities")?;
        let data = if data.as_opaque() == Some("#llvm.zero") { "null".into() } else { symbol(data)? };
        Ok(format!("{{ i32, ptr, ptr }} {{ i32 {priority}, ptr {}, ptr {data} }}", symbol(function)?))
    };
    let count = rows.clone().count();
    let content = if count == 0 { "zeroinitializer".into() } else { format!("[{}]", joined(rows.map(row))?) };
    Ok(format!("@llvm.global_{kind} = appending global [{count} x {{ i32, ptr, ptr }}] {content}"))
}
