//! The intrinsics that have a model. Any other is a call with the effects that its attributes state.

use egret_rules::Scalar;
use egret_rules::model::{AccessKind, Action, Call, Effects, Lane};
use inkwell::llvm_sys::core::*;

use super::calls::{CallSite, bundles};
use super::instructions::fast_math;
use super::memory::SIZE;
use super::{Reader, Result, types, unsupported};
use crate::handle::Handle;
use crate::patch::constants::integer;

/// Each is the op of that name, with a dash for a dot.
const OPS: &str = "ctpop bswap bitreverse fshl fshr umin umax smin smax ucmp scmp uadd.sat sadd.sat usub.sat ssub.sat ushl.sat sshl.sat \
    sqrt fma fmuladd fabs copysign canonicalize floor ceil round roundeven minnum maxnum minimum maximum minimumnum maximumnum \
    is.fpclass fptosi.sat fptoui.sat";

/// Functions of which only this is known: the same arguments give the same number.
pub(super) const TRANSCENDENTAL: &str =
    "sin cos tan asin acos atan atan2 sinh cosh tanh exp exp2 exp10 log log2 log10 pow powi ldexp";

impl Reader<'_, '_> {
    /// `None` if it has no model.
    pub(super) fn intrinsic(&mut self, name: &str, site: &CallSite) -> Result<Option<Vec<Lane>>> {
        let CallSite { instruction, arguments, results, .. } = site;
        if instruction.operands().chain([*instruction]).any(|part| types::has_exotic_float(part.ty()))
            || name != "assume" && !bundles(*instruction).is_empty()
        {
            return Ok(None);
        }
        let (flags, constant) = (fast_math(*instruction), |position: u32| {
            integer(instruction.operand(position)).unwrap_or(0) as usize
        });
        let is_among = |names: &str| names.split_whitespace().any(|it| it == name);
        Ok(Some(match name {
            _ if is_among(OPS) => self.lanewise(&name.replace('.', "-"), &flags, arguments, results)?,
            _ if is_among(TRANSCENDENTAL) => self.transcendental(name, site)?,
            "trunc" => self.lanewise("ftrunc", &flags, arguments, results)?,
            "rint" | "nearbyint" => self.lanewise("roundeven", &flags, arguments, results)?,
            "abs" | "ctlz" | "cttz" => {
                self.lanewise(name, &["nsw", "nonzero"][..2 * constant(1)], &arguments[..1], results)?
            }
            _ if name.ends_with(".with.overflow") => {
                let (values, overflows) = results.split_at(results.len() / 2);
                [
                    self.lanewise(&name[1..4], &[], arguments, values)?,
                    self.lanewise(&format!("{}-overflows", &name[..4]), &[], arguments, overflows)?,
                ]
                .concat()
            }
            _ if name.starts_with("vector.reduce.") => {
                vec![self.reduce(&name["vector.reduce.".len()..], &flags, &arguments.concat())?]
            }
            "vector.reverse" => arguments[0].iter().rev().copied().collect(),
            "vector.extract" => arguments[0][constant(1)..][..results.len()].to_vec(),
            "vector.insert" => [
                &arguments[0][..constant(2)],
                &arguments[1],
                &arguments[0][constant(2) + arguments[1].len()..],
            ]
            .concat(),
            "expect" | "expect.with.probability" | "threadlocal.address" => arguments[0].clone(),
            "ptrmask" => arguments[0]
                .iter()
                .zip(&arguments[1])
                .map(|(&pointer, &mask)| self.mask_pointer(pointer, mask))
                .collect::<Result<_>>()?,
            "donothing" | "prefetch" | "var.annotation" => Vec::new(),
            "experimental.noalias.scope.decl" => {
                self.builder.function.promises.push("llvm.experimental.noalias.scope.decl".to_owned());
                Vec::new()
            }
            "assume" => self.assume(site).map(|()| Vec::new())?,
            "lifetime.start" | "lifetime.end" => {
                let pointer = instruction.operand(0);
                if pointer.is(LLVMIsAAllocaInst) {
                    self.builder.effect(
                        Action::Lifetime { starts: name.ends_with("start") },
                        &self.values[&pointer].clone(),
                    );
                }
                Vec::new()
            }
            "memcpy" | "memcpy.inline" | "memmove" | "memset" | "memset.inline" if constant(3) == 0 => {
                self.move_bytes(name, site).map(|()| Vec::new())?
            }
            "stackrestore" => return unsupported("`llvm.stackrestore`"),
            "trap" => {
                let lanes = self.builder.call(site.call.clone(), &[], &[]);
                self.builder.require_nothing();
                lanes
            }
            _ => return Ok(None),
        }))
    }

    pub(super) fn transcendental(&mut self, name: &str, site: &CallSite) -> Result<Vec<Lane>> {
        self.builder.inexact(format!("`{name}` has no exact model"));
        let arguments = site
            .arguments
            .iter()
            .map(|lanes| self.under_fast_math(site.instruction, lanes.clone()))
            .collect::<Result<Vec<_>>>()?;
        let lane = |(position, &ty): (usize, &Scalar)| {
            let operands: Vec<Lane> =
                arguments.iter().map(|lanes| lanes[if lanes.len() == 1 { 0 } else { position }]).collect();
            let mut call = Call::default();
            (call.name, call.effects, call.propagates_poison) = (format!("`{name}`"), Effects::NONE, true);
            call.key = format!(
                "{name} {:?}",
                operands.iter().map(|&operand| self.builder.ty(operand).to_string()).collect::<Vec<_>>()
            );
            // Multiplying by one leaves a NaN open, as any float op does.
            let one = self.builder.constant(ty, ty.format().map_or(0, |format| format.encode(1.0)));
            let number = self.builder.call(call, &operands, &[ty])[0];
            self.builder.op("fmul", &fast_math(site.instruction), &[number, one], ty)
        };
        site.results.iter().enumerate().map(lane).collect()
    }

    fn reduce(&mut self, name: &str, flags: &[&str], lanes: &[Lane]) -> Result<Lane> {
        let name = match name {
            "fmax" => "maxnum",
            "fmin" => "minnum",
            "fmaximum" | "fminimum" => &name[1..],
            _ => name,
        };
        let ty = self.builder.ty(lanes[0]);
        let first = if ty.format().is_some() {
            self.builder.op("fast-math", flags, &lanes[..1], ty)?
        } else {
            lanes[0]
        };
        lanes[1..].iter().try_fold(first, |all, &lane| self.op(name, flags, &[all, lane], ty))
    }

    fn mask_pointer(&mut self, pointer: Lane, mask: Lane) -> Result<Lane> {
        let address = self.bare_address(pointer);
        let masked = self.builder.binary("and", address, mask)?;
        let offset = self.builder.binary("sub", masked, address)?;
        self.builder.binary("ptradd", pointer, offset)
    }

    fn assume(&mut self, site: &CallSite) -> Result<()> {
        self.builder.effect(Action::Require, &site.arguments[0]);
        for (tag, operands) in
            bundles(site.instruction).into_iter().filter(|(tag, _)| !matches!(&tag[..], "ignore" | "cold"))
        {
            let number = |operand: &Handle| integer(*operand).map(|number| number as u64);
            let value = match (&tag[..], operands.get(1).map(number), operands.len()) {
                ("noundef" | "nonnull", _, 1) => 0,
                ("dereferenceable", Some(Some(size)), 2) => size,
                ("align", Some(Some(align)), 2) if align.is_power_of_two() => align,
                _ => return unsupported(format!("the assumption `{tag}` in this form")),
            };
            for lane in self.operand(operands[0])? {
                let constrained = self.constrain(lane, &tag, value)?;
                self.builder.effect(Action::RequireDefined, &[constrained]);
            }
        }
        Ok(())
    }

    fn move_bytes(&mut self, name: &str, site: &CallSite) -> Result<()> {
        let [to, from, length] = [0, 1, 2].map(|position| site.arguments[position][0]);
        let (length, is_fill) =
            (self.builder.resize("zext", &["nuw"], length, SIZE)?, name.starts_with("memset"));
        let tags = self.own_promises(site);
        self.access(site.instruction, AccessKind::Write, 1, [to, length], &tags);
        if !is_fill {
            self.access(site.instruction, AccessKind::Read, 1, [from, length], &tags);
        }
        self.builder.effect(
            if is_fill { Action::Fill } else { Action::Copy { may_overlap: name == "memmove" } },
            &[to, from, length],
        );
        Ok(())
    }
}
