//! Builds a vector from lanes as they are, with shuffles and inserts.

use egret_rules::{Type, ValueId};
use smallvec::SmallVec;

use super::draft::{Drafter, Term};
use super::trace::{Lane, MAX_LANES};

/// Lanes from more vectors than this are not put together anew.
const MAX_SOURCES: usize = 8;

type Mask = SmallVec<[Option<u32>; 8]>;

/// A vector that has some of the wanted lanes.
#[derive(Clone)]
struct Piece {
    vector: Term,
    /// For each wanted lane, where the vector has it.
    places: Mask,
}

impl Piece {
    /// For a vector that has each of them where it is wanted.
    fn placed(vector: Term, has: impl Iterator<Item = bool>) -> Self {
        Self { vector, places: has.zip(0..).map(|(has, index)| has.then_some(index)).collect() }
    }
}

impl Drafter<'_> {
    /// With a `depth`, the sources may be rebuilt without the lanes that are not wanted.
    pub fn assemble(&mut self, lanes: &[Lane], ty: Type, depth: Option<u32>) -> Option<Term> {
        if ty.shape == 0 {
            return self.scalar(lanes[0], ty.scalar, depth);
        }
        let width = ty.scalar.width();
        let mut sources = SmallVec::<[ValueId; 4]>::new();
        let mut scalars = SmallVec::<[(Term, u32); 8]>::new();
        for (&lane, index) in lanes.iter().zip(0..) {
            let Some(value) = lane.source() else { continue };
            let from = self.inst(value).ty;
            let is_shared = || lanes.iter().any(|&other| other != lane && other.source() == Some(value));
            let is_one_lane = from.scalar != ty.scalar && from.lanes() * from.scalar.width() == width;
            if from.is_scalable() || is_one_lane || from.shape == 0 && !is_shared() {
                scalars.push((self.scalar(lane, ty.scalar, None)?, index));
            } else if !sources.contains(&value) {
                sources.push(value);
            }
        }
        if sources.len() > MAX_SOURCES {
            return None;
        }
        let mut pieces = Vec::new();
        for value in sources {
            let source = self.demanded(value, lanes, width, depth);
            let place = |lane: &Lane| match *lane {
                Lane::Of(source, at) if source == value => {
                    at.is_multiple_of(width).then_some(Some(at / width))
                }
                _ => Some(None),
            };
            let places = lanes.iter().map(place).collect::<Option<_>>()?;
            pieces.push(Piece { vector: self.view(source, ty.scalar)?, places });
        }
        // Those of one length can be put together before they are resized.
        pieces.sort_by_key(|piece| (self.ty(piece.vector) == ty, self.ty(piece.vector).shape));
        let constants: SmallVec<[Option<u128>; 8]> = lanes.iter().map(|lane| lane.bits()).collect();
        let mut inserted = self.combine(pieces.clone(), &constants, ty);
        for &(scalar, index) in &scalars {
            inserted = self.insert(inserted, scalar, index);
        }
        let spread = self.spread(pieces, &scalars, &constants, ty);
        self.cheapest([Some(inserted), spread])
    }

    /// Inserts each scalar once, among the constants, and leaves its repeats to a shuffle.
    fn spread(
        &mut self,
        mut pieces: Vec<Piece>,
        scalars: &[(Term, u32)],
        constants: &[Option<u128>],
        ty: Type,
    ) -> Option<Term> {
        let first_place = |scalar: Term| scalars.iter().find(|it| it.0 == scalar).map(|it| it.1);
        scalars.iter().find(|&&(scalar, index)| first_place(scalar) != Some(index))?;
        // Back ends look for a splat in the first lane.
        let is_splat = constants[0].is_none() && scalars.iter().all(|it| it.0 == scalars[0].0);
        let mut piece = Piece::placed(self.constant(constants, ty), constants.iter().map(Option::is_some));
        for &(scalar, index) in scalars {
            let place = if is_splat { 0 } else { first_place(scalar)? };
            if first_place(scalar) == Some(index) {
                piece.vector = self.insert(piece.vector, scalar, place);
            }
            piece.places[index as usize] = Some(place);
        }
        pieces.push(piece);
        Some(self.combine(pieces, &vec![None; constants.len()], ty))
    }

    /// A vector with the lanes of all pieces and the constants in place.
    fn combine(&mut self, pieces: Vec<Piece>, constants: &[Option<u128>], ty: Type) -> Term {
        let Some(mut all) = pieces.into_iter().reduce(|first, second| self.merge(first, second, ty)) else {
            return self.constant(constants, ty);
        };
        if constants.iter().any(Option::is_some) {
            let piece = self.constant_piece(constants, self.ty(all.vector), ty);
            all = self.merge(all, piece, ty);
        }
        self.put_in_place(all, ty).vector
    }

    /// The constants in a vector like `partner` if they fit there, which saves resizing that one.
    fn constant_piece(&mut self, constants: &[Option<u128>], partner: Type, ty: Type) -> Piece {
        let mut distinct: Vec<Option<u128>> = constants.iter().copied().filter(Option::is_some).collect();
        distinct.sort_unstable();
        distinct.dedup();
        if partner == ty || distinct.len() > partner.shape as usize || partner.shape > MAX_LANES {
            return Piece::placed(self.constant(constants, ty), constants.iter().map(Option::is_some));
        }
        let places = constants.iter().map(|it| distinct.binary_search(it).ok().map(|at| at as u32)).collect();
        distinct.resize(partner.shape as usize, None);
        Piece { vector: self.constant(&distinct, partner), places }
    }

    fn merge(&mut self, mut first: Piece, mut second: Piece, ty: Type) -> Piece {
        if self.ty(first.vector) != self.ty(second.vector) {
            [first, second] = [first, second]
                .map(|it| if self.ty(it.vector) == ty { it } else { self.put_in_place(it, ty) });
        }
        let count = self.ty(first.vector).shape;
        let place = |(first, second): (&Option<u32>, &Option<u32>)| first.or(second.map(|at| at + count));
        let mask: Mask = first.places.iter().zip(&second.places).map(place).collect();
        Piece::placed(
            self.shuffle(first.vector, Some(second.vector), &mask),
            mask.iter().map(Option::is_some),
        )
    }

    fn put_in_place(&mut self, piece: Piece, ty: Type) -> Piece {
        let is_placed = piece.places.iter().zip(0..).all(|(place, index)| place.is_none_or(|at| at == index));
        if is_placed && self.ty(piece.vector) == ty {
            return piece;
        }
        Piece::placed(
            self.shuffle(piece.vector, None, &piece.places),
            piece.places.iter().map(Option::is_some),
        )
    }
}
