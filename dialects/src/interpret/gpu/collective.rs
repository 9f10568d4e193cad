//! The ops that several threads run together.

use egret_ir::Op;

use super::SUBGROUP;
use super::team::{Passed, Team};
use crate::gpu::{SHUFFLE, combiner, number};
use crate::interpret::{Lane, Machine, Ran, Value, ensure, stopped, undefined, unsupported};

pub fn is_collective(op: Op) -> bool {
    let names = ["barrier", "all_reduce", "subgroup_reduce", "subgroup_broadcast", "shuffle", "rotate"];
    op.name().strip_prefix("gpu.").is_some_and(|name| names.contains(&name))
}

impl<'m> Machine<'m> {
    /// The results of `op` for `threads`, which are those that have come to it.
    pub(super) fn collective(&mut self, team: &mut Team, op: Op<'m>, threads: &[usize]) -> Ran<Passed> {
        let mut given = self.gather(team, threads, op.operands())?;
        let is_of_block = matches!(op.name(), "gpu.barrier" | "gpu.all_reduce");
        if is_of_block && threads.len() < team.size() {
            let block = self.place.as_ref().ok_or_else(unsupported)?.block_id;
            let (count, all) = (threads.len(), team.size());
            return Err(undefined(format!(
                "is reached by only {count} of the {all} threads of block {block:?}"
            )));
        }
        if op.name() == "gpu.barrier" {
            self.memory.races.get_mut().iter_mut().for_each(|races| races.pass_barrier());
        } else if is_of_block {
            let total = self.reduce(op, given.iter().map(|it| it.1[0].clone()))?;
            given.iter_mut().for_each(|it| it.1[0] = total.clone());
        } else {
            let mut results = Passed::new();
            for subgroup in given.chunk_by(|a, b| a.0 / SUBGROUP == b.0 / SUBGROUP) {
                let size = (team.size() - subgroup[0].0 / SUBGROUP * SUBGROUP).min(SUBGROUP);
                let keeps_promise = op.property("uniform").is_none() || subgroup.len() == size;
                ensure(keeps_promise, "is `uniform`, but only a part of a subgroup reaches it")?;
                for (rank, operands) in subgroup {
                    results.push((*rank, self.in_subgroup(op, rank % SUBGROUP, operands, subgroup)?));
                }
            }
            return Ok(results);
        }
        Ok(given)
    }

    /// Combines values from the first on.
    fn reduce(&mut self, op: Op, mut values: impl Iterator<Item = Value>) -> Ran<Value> {
        // The kinds of atomic updates are named alike, but for `minsi` and its kin.
        let name = combiner(op).map(|name| name["arith.".len()..].replace("si", "s").replace("ui", "u"));
        let first = values.next().ok_or_else(unsupported)?;
        values.try_fold(first, |total, next| match &name {
            Some(kind) => self.combine(kind, op.result_type(0), total, next),
            None => self.body_value(op, vec![total, next]),
        })
    }

    fn in_subgroup(
        &mut self,
        op: Op,
        lane: usize,
        operands: &[Value],
        subgroup: &[(usize, Vec<Value>)],
    ) -> Ran<Vec<Value>> {
        let lane = lane as i64;
        let operand = |at: usize| operands[at].bits().map(|bits| i64::from(bits as i32));
        let of_lane =
            |lane: i64| subgroup.iter().find(|it| (it.0 % SUBGROUP) as i64 == lane).map(|it| it.1[0].clone());
        let (source, width) = match op.name() {
            "gpu.subgroup_reduce" => {
                let (size, stride) = (
                    number(op, "cluster_size").unwrap_or(SUBGROUP as i64),
                    number(op, "cluster_stride").unwrap_or(1),
                );
                if size * stride > SUBGROUP as i64 {
                    return Err(stopped(format!("has a cluster that does not fit in {SUBGROUP} threads")));
                }
                let first = lane & !((size - 1) * stride);
                return Ok(vec![self.reduce(op, (0..size).filter_map(|it| of_lane(first + it * stride)))?]);
            }
            "gpu.subgroup_broadcast" => {
                let source = if operands.len() > 1 { operand(1)? } else { (subgroup[0].0 % SUBGROUP) as i64 };
                return Ok(vec![
                    of_lane(source).map_or_else(|| self.filled(op.result_type(0), Lane::Poison), Ok)?,
                ]);
            }
            "gpu.rotate" => {
                let (offset, width) =
                    number(op, "offset").zip(number(op, "width")).ok_or_else(unsupported)?;
                ((lane + offset) % width, width)
            }
            _ => {
                let source = match SHUFFLE.of(op) {
                    Some("xor") => lane ^ operand(1)?,
                    Some("up") => lane - operand(1)?,
                    Some("down") => lane + operand(1)?,
                    _ => operand(1)?,
                };
                (source, operand(2)?)
            }
        };
        let is_valid = lane < width && (0..width).contains(&source);
        let value = of_lane(source).filter(|_| is_valid);
        Ok(vec![
            value.map_or_else(|| self.filled(op.result_type(0), Lane::Poison), Ok)?,
            Value::of_bits(is_valid),
        ])
    }
}
