//! The sizes and strides of views, worked out with the ops of whichever dialect is being built.

use egret_ir::{Builder, ValueId};

use crate::build::Mixed::{self, Dynamic, Static};

/// How one dialect computes with sizes. Each builds no op for what is known.
#[derive(Clone, Copy)]
pub struct Arithmetic {
    pub sum: fn(&mut Builder, Mixed, Mixed) -> Mixed,
    pub product: fn(&mut Builder, Mixed, Mixed) -> Mixed,
    /// The first of the two if the value is 1, else the second.
    pub if_one: fn(&mut Builder, ValueId, [Mixed; 2]) -> ValueId,
}

/// Where the elements of a view lie in its buffer.
pub struct Axes {
    pub offset: Mixed,
    pub sizes: Vec<Mixed>,
    pub strides: Vec<Mixed>,
}

impl Arithmetic {
    /// The strides of row-major order, when neighbours along the last axis are `innermost` apart.
    pub fn packed_strides(self, builder: &mut Builder, sizes: &[Mixed], innermost: Mixed) -> Vec<Mixed> {
        let mut strides = vec![innermost; sizes.len()];
        for axis in (1..sizes.len()).rev() {
            strides[axis - 1] = (self.product)(builder, strides[axis], sizes[axis]);
        }
        strides
    }

    pub fn subview(
        self,
        builder: &mut Builder,
        whole: Axes,
        [offsets, sizes, steps]: [Vec<Mixed>; 3],
        dropped: &[bool],
    ) -> Axes {
        let mut part = Axes { offset: whole.offset, sizes: Vec::new(), strides: Vec::new() };
        for (axis, is_dropped) in dropped.iter().enumerate() {
            let skipped = (self.product)(builder, offsets[axis], whole.strides[axis]);
            part.offset = (self.sum)(builder, part.offset, skipped);
            if !is_dropped {
                part.sizes.push(sizes[axis]);
                part.strides.push((self.product)(builder, steps[axis], whole.strides[axis]));
            }
        }
        part
    }

    /// `is_packed` says that the result has the identity layout.
    pub fn expanded(
        self,
        builder: &mut Builder,
        whole: Axes,
        sizes: Vec<Mixed>,
        groups: &[Vec<usize>],
        is_packed: bool,
    ) -> Axes {
        if is_packed || groups.is_empty() {
            return Axes { strides: self.packed_strides(builder, &sizes, Static(1)), sizes, ..whole };
        }
        let of_group = |(group, &stride): (&Vec<usize>, &Mixed)| {
            self.packed_strides(builder, &sizes[group[0]..][..group.len()], stride)
        };
        Axes { strides: groups.iter().zip(&whole.strides).flat_map(of_group).collect(), sizes, ..whole }
    }

    pub fn collapsed(
        self,
        builder: &mut Builder,
        whole: Axes,
        groups: &[Vec<usize>],
        is_packed: bool,
    ) -> Axes {
        let merged = |group: &Vec<usize>| {
            group.iter().fold(Static(1), |size, &axis| (self.product)(builder, size, whole.sizes[axis]))
        };
        let sizes: Vec<Mixed> = groups.iter().map(merged).collect();
        let strides = match is_packed {
            true => self.packed_strides(builder, &sizes, Static(1)),
            false => groups.iter().map(|group| self.merged_stride(builder, &whole, group)).collect(),
        };
        Axes { sizes, strides, ..whole }
    }

    /// The stride of the innermost axis whose size is not 1: that of such an axis means nothing.
    fn merged_stride(self, builder: &mut Builder, whole: &Axes, group: &[usize]) -> Mixed {
        group[1..].iter().fold(whole.strides[group[0]], |outer, &axis| match whole.sizes[axis] {
            Static(1) => outer,
            Static(_) => whole.strides[axis],
            Dynamic(size) => Dynamic((self.if_one)(builder, size, [outer, whole.strides[axis]])),
        })
    }
}
