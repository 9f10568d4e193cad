//! The ops that move lanes, which mostly need no code.

use egret_ir::{DYNAMIC, Op, ValueId};
use spirv::Op as Core;

use super::ops::unsupported;
use super::{Converted, Converter};

impl Converter<'_, '_> {
    pub fn vector_op(&self, op: Op) -> Converted<Vec<ValueId>> {
        let name = op.name();
        let known = ["broadcast", "from_elements", "to_elements", "shuffle", "step", "extract", "insert"];
        if !known.contains(&&name["vector.".len()..]) {
            return Err(unsupported(op));
        }
        let (code, types) = (self.code, self.lane_types(op.results()[0], op)?);
        let group = |name| self.lanes(op.group(name), op);
        let list = |name| op.property(name).and_then(|it| it.as_integer_array(64)).unwrap_or_default();
        // A position outside the vector gives poison, for which any lane may stand.
        let pick = |lanes: &[ValueId], at: i64| *lanes.get(at as usize).unwrap_or(&lanes[0]);
        let position = group("dynamic_position")?;
        let is_at = |lane: i64| code.test(Core::IEqual, &[position[0], code.like(position[0], lane)]);
        Ok(match (name, &list("static_position")[..]) {
            ("vector.broadcast", _) => vec![group("source")?; types.len()].concat()[..types.len()].to_vec(),
            ("vector.step", _) => (0..).zip(&types).map(|(lane, ty)| code.constant(ty, lane)).collect(),
            ("vector.shuffle", _) => {
                let lanes = self.lanes(op.operands(), op)?;
                list("mask").into_iter().map(|at| pick(&lanes, at)).collect()
            }
            ("vector.extract", [DYNAMIC]) => {
                let lanes = group("source")?;
                vec![
                    (1..)
                        .zip(&lanes[1..])
                        .fold(lanes[0], |other, (at, &lane)| code.select(is_at(at), lane, other)),
                ]
            }
            ("vector.extract", &[at]) => vec![pick(&group("source")?, at)],
            ("vector.insert", &[wanted]) => {
                let new = group("valueToStore")?[0];
                let lane = |(at, old)| match wanted {
                    DYNAMIC => code.select(is_at(at), new, old),
                    _ if wanted == at => new,
                    _ => old,
                };
                (0..).zip(group("dest")?).map(lane).collect()
            }
            ("vector.insert", _) => group("valueToStore")?,
            _ => self.lanes(op.operands(), op)?,
        })
    }
}
