//! The dialect's types, which the IR holds as text.

use egret_ir::{Parser, Type};
use spirv::StorageClass;

use super::{Parsed, is_one_of, word};

/// A type of the dialect, taken apart.
#[derive(Clone, Debug)]
pub enum Compound {
    Pointer(Type, StorageClass),
    /// Without a length, it is as long as its buffer.
    Array {
        length: Option<u32>,
        element: Type,
        stride: Option<u32>,
    },
    /// Each member with its offset. A block is what a buffer or the push constants hold.
    Struct {
        members: Vec<(Type, Option<u32>)>,
        is_block: bool,
    },
}

impl Compound {
    pub fn of(ty: &Type) -> Option<Self> {
        type Reader = fn(&mut Parser) -> Parsed<Compound>;
        let readers: [(&str, Reader); 4] = [
            ("!spirv.ptr", read_pointer),
            ("!spirv.rtarray", |parser| read_array(parser, None)),
            ("!spirv.struct", read_struct),
            ("!spirv.array", |parser| {
                let length = read_number(parser)?;
                parser.expect("x")?;
                read_array(parser, Some(length))
            }),
        ];
        readers.into_iter().find_map(|(name, read)| Parser::whole(ty.dialect_body(name)?, read).ok())
    }

    pub fn ty(&self) -> Type {
        Type::dialect(&match self {
            Self::Pointer(pointee, class) => format!("!spirv.ptr<{pointee}, {class:?}>"),
            Self::Array { length, element, stride } => {
                let stride = stride.map(|bytes| format!(", stride={bytes}")).unwrap_or_default();
                match length {
                    Some(length) => format!("!spirv.array<{length} x {element}{stride}>"),
                    None => format!("!spirv.rtarray<{element}{stride}>"),
                }
            }
            Self::Struct { members, is_block } => {
                let member = |(ty, offset): &(Type, Option<u32>)| {
                    offset.map_or_else(|| ty.to_string(), |offset| format!("{ty} [{offset}]"))
                };
                let members: Vec<String> = members.iter().map(member).collect();
                format!("!spirv.struct<({}){}>", members.join(", "), if *is_block { ", Block" } else { "" })
            }
        })
    }
}

pub fn pointer(pointee: Type, class: StorageClass) -> Type {
    Compound::Pointer(pointee, class).ty()
}

pub fn pointee(ty: &Type) -> Option<(Type, StorageClass)> {
    let Compound::Pointer(pointee, class) = Compound::of(ty)? else { return None };
    Some((pointee, class))
}

fn read_number(parser: &mut Parser) -> Parsed<u32> {
    parser.integer()?.try_into().map_err(|_| parser.expected("a number of 32 bits"))
}

fn read_pointer(parser: &mut Parser) -> Parsed<Compound> {
    let pointee = parser.ty()?;
    parser.expect(",")?;
    Ok(Compound::Pointer(pointee, read_class(parser)?))
}

pub fn read_class(parser: &mut Parser) -> Parsed<StorageClass> {
    Ok(word(parser, "storage_class", is_one_of::<StorageClass>)?.parse().expect("the word was checked"))
}

fn read_array(parser: &mut Parser, length: Option<u32>) -> Parsed<Compound> {
    let (element, mut stride) = (parser.ty()?, None);
    if parser.eat(",") {
        parser.expect("stride")?;
        parser.expect("=")?;
        stride = Some(read_number(parser)?);
    }
    Ok(Compound::Array { length, element, stride })
}

fn read_struct(parser: &mut Parser) -> Parsed<Compound> {
    let members = parser.list("(", ")", |parser| {
        let ty = parser.ty()?;
        Ok((ty, parser.at("[").then(|| parser.within("[", "]", read_number)).transpose()?))
    })?;
    let is_block = parser.eat(",");
    if is_block {
        parser.expect("Block")?;
    }
    Ok(Compound::Struct { members, is_block })
}
