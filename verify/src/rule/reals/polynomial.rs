//! Sums of products, with whole coefficients and exponents that may be negative or halves.

use std::collections::BTreeMap;

/// What a product is made of.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Atom {
    /// A variable or a constant of the rule.
    Variable(usize),
    /// The absolute value of one.
    Magnitude(usize),
    /// The exponential of this name, of a product.
    Power(&'static str, Product),
    /// Another function, of which nothing is assumed.
    Function(&'static str, Vec<Polynomial>),
}

/// Each atom with twice its exponent, which is not 0.
pub(super) type Product = BTreeMap<Atom, i64>;

/// Each product with its coefficient, which is not 0.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Polynomial(pub BTreeMap<Product, i64>);

/// Arithmetic gives up beyond this many products.
const MAX_PRODUCTS: usize = 4096;

fn merged<K: Ord + Clone>(mut sum: BTreeMap<K, i64>, more: &BTreeMap<K, i64>) -> Option<BTreeMap<K, i64>> {
    for (key, &count) in more {
        match sum.remove(key).unwrap_or(0).checked_add(count)? {
            0 => None,
            total => sum.insert(key.clone(), total),
        };
    }
    Some(sum)
}

impl Polynomial {
    pub fn term(coefficient: i64, product: Product) -> Self {
        Self((coefficient != 0).then_some((product, coefficient)).into_iter().collect())
    }

    pub fn number(number: i64) -> Self {
        Self::term(number, Product::new())
    }

    pub fn atom(atom: Atom) -> Self {
        Self::term(1, Product::from([(atom, 2)]))
    }

    /// Its one product and that one's coefficient, if it is no sum.
    pub fn as_term(&self) -> Option<(i64, &Product)> {
        self.0.first_key_value().filter(|_| self.0.len() == 1).map(|(product, &count)| (count, product))
    }

    pub fn add(self, other: &Self) -> Option<Self> {
        merged(self.0, &other.0).filter(|sum| sum.len() <= MAX_PRODUCTS).map(Self)
    }

    pub fn multiply(&self, other: &Self) -> Option<Self> {
        let mut pairs = self.0.iter().flat_map(|ours| other.0.iter().map(move |theirs| (ours, theirs)));
        pairs.try_fold(Self::default(), |sum, ((a, &m), (b, &n))| {
            sum.add(&Self::term(m.checked_mul(n)?, merged(a.clone(), b)?))
        })
    }

    pub fn negate(&self) -> Option<Self> {
        self.multiply(&Self::number(-1))
    }
}
