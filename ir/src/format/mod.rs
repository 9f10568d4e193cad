//! Custom forms declared as a line of text, in the manner of MLIR's assembly formats.

mod compile;
mod fields;
mod parse;
mod print;

use std::borrow::Cow;
use std::sync::{Arc, OnceLock};

pub use fields::Fields;

use crate::definition::{Side, Syntax, Text};
use crate::{Diagnostic, Module, Op, OpDefinition, OpParts, Parser, Printer, Type};

/// Stands in an `array<i64: …>` of sizes, offsets or positions for one that an operand gives.
pub const DYNAMIC: i64 = i64::MIN;

type ParseHook = dyn for<'s> Fn(&mut Parser<'s>, &mut Fields<'_, 's>) -> Result<(), Diagnostic> + Send + Sync;
type PrintHook = dyn Fn(&mut Printer, Op) -> Option<()> + Send + Sync;
type InferHook = dyn Fn(&Module, &OpParts) -> Option<Vec<Type>> + Send + Sync;

/// The interface behind `custom<name>`.
struct Directive {
    name: &'static str,
    shown: &'static [&'static str],
    parse: Box<ParseHook>,
    print: Box<PrintHook>,
}

/// The interface that works out the types of the results.
struct Inference(Box<InferHook>);

/// One group of values, or with `None` all on that side.
type Values = (Side, Option<usize>);

/// Numbers are positions among the definition's items of that kind.
#[derive(Clone)]
enum Element {
    Literal(Box<str>),
    Space,
    NoSpace,
    Operands(Option<usize>),
    Types(Values),
    Signature(Values, Values),
    Property(usize),
    Region(usize),
    Successor(usize),
    Attributes { has_keyword: bool },
    Mixed { operands: usize, property: usize },
    Custom(usize),
    Optional(Optional),
    AnyOrder(Vec<Optional>),
}

#[derive(Clone)]
struct Optional {
    present: Vec<Element>,
    /// The position in `present` of what decides whether the part is printed.
    anchor: usize,
    absent: Vec<Element>,
}

#[derive(Clone)]
pub(crate) struct Compiled {
    elements: Vec<Element>,
    /// The properties that the dictionary leaves out.
    shown: Vec<Text>,
}

/// A format is compiled when it is first used, so that the ops of a dialect cost little to register.
#[derive(Clone)]
pub(crate) struct Format {
    text: Text,
    compiled: Arc<OnceLock<Result<Compiled, String>>>,
}

impl Format {
    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn compiled(&self, definition: &OpDefinition) -> Result<&Compiled, &str> {
        self.compiled
            .get_or_init(|| compile::compile(&self.text, definition))
            .as_ref()
            .map_err(String::as_str)
    }
}

impl OpDefinition {
    /// The custom form, after the op's name. [`Self::validate`] reports what is wrong with it.
    ///
    /// | element | stands for |
    /// |---|---|
    /// | `to`, `,`, `->`, `` `(` `` | That word or punctuation. Parentheses and `\|` need the backticks. |
    /// | ``` `` ```, `` ` ` `` | No space, and a space, where the usual spacing is wrong. |
    /// | `$name` | A group of operands, a property, a region or a successor. |
    /// | `operands` | All operands. |
    /// | `type(X)` | The types of `$name`, `operands` or `results`. |
    /// | `functional-type(X, Y)` | `(types) -> types` |
    /// | `attr-dict`, `attr-dict-with-keyword` | The attributes, and the properties that nothing else shows. |
    /// | `mixed($operands, $array)` | `[%a, 4]`: the `array<i64>`, with an operand for each [`DYNAMIC`]. |
    /// | `(… X^ …)?`, `(… X^ …):(…)?` | A part that is there if X is, and else nothing or the other part. |
    /// | `oilist(a $x \| b $y)` | Such parts in any order, each anchored on its first variable. |
    /// | `custom<name>` | What the [directive](Self::directive) of that name reads and writes. |
    pub fn format(self, text: impl Into<Cow<'static, str>>) -> Self {
        let mut with_format = self;
        with_format.syntax = Some(Syntax::Format(Format { text: text.into(), compiled: Arc::default() }));
        with_format
    }

    /// The code behind `custom<name>`, and the properties that it shows. It writes its own leading space.
    #[doc(hidden)]
    pub fn directive(
        self,
        name: &'static str,
        shown: &'static [&'static str],
        parse: impl for<'s> Fn(&mut Parser<'s>, &mut Fields<'_, 's>) -> Result<(), Diagnostic>
        + Send
        + Sync
        + 'static,
        print: impl Fn(&mut Printer, Op) -> Option<()> + Send + Sync + 'static,
    ) -> Self {
        self.with(Directive { name, shown, parse: Box::new(parse), print: Box::new(print) })
    }

    /// How the types of all results follow from the operands and properties, where a format does not show
    /// them. `infer` sees parts that are not verified, and the verifier holds an op to what it says.
    #[doc(hidden)]
    pub fn inferring(
        self,
        infer: impl Fn(&Module, &OpParts) -> Option<Vec<Type>> + Clone + Send + Sync + 'static,
    ) -> Self {
        let check = infer.clone();
        self.with(Inference(Box::new(infer))).verifier(move |op| {
            let module = op.module();
            let wanted =
                check(module, &op.parts()).ok_or("has operands and properties that give no result")?;
            match module.types_of(op.results()).eq(&wanted) {
                true => Ok(()),
                false => Err(format!("needs results of type ({})", crate::print::type_list(wanted.iter()))),
            }
        })
    }
}
