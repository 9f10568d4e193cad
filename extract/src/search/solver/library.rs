//! CBC's C interface. It is loaded on first use: with the libraries that it needs, it would add a
//! quarter to the start of every run.

use std::ffi::{CString, c_char, c_int, c_void};
use std::sync::{LazyLock, Mutex, PoisonError};

use libloading::Library;

const NAMES: [&str; 3] = ["libCbcSolver.so.3", "libCbcSolver.so", "libCbcSolver.dylib"];

type Handle = *mut c_void;

macro_rules! functions {
    ($($field:ident $symbol:literal: fn($($parameter:ty),*) $(-> $result:ty)?;)+) => {
        pub(crate) struct Cbc {
            $($field: unsafe extern "C" fn($($parameter),*) $(-> $result)?,)+
        }

        impl Cbc {
            fn bind(library: &'static Library) -> Result<Self, libloading::Error> {
                // SAFETY: the types are those of `Cbc_C_Interface.h`, and the library stays loaded.
                unsafe { Ok(Self { $($field: *library.get($symbol.as_bytes())?,)+ }) }
            }
        }
    };
}

functions! {
    create "Cbc_newModel": fn() -> Handle;
    delete "Cbc_deleteModel": fn(Handle);
    load "Cbc_loadProblem": fn(Handle, c_int, c_int, *const c_int, *const c_int, *const f64,
        *const f64, *const f64, *const f64, *const f64, *const f64);
    set_integer "Cbc_setInteger": fn(Handle, c_int);
    set_parameter "Cbc_setParameter": fn(Handle, *const c_char, *const c_char);
    set_log_level "Cbc_setLogLevel": fn(Handle, c_int);
    solve "Cbc_solve": fn(Handle) -> c_int;
    values "Cbc_getColSolution": fn(Handle) -> *const f64;
    objective "Cbc_getObjValue": fn(Handle) -> f64;
    is_optimal "Cbc_isProvenOptimal": fn(Handle) -> c_int;
    pivots "Cbc_getIterationCount": fn(Handle) -> c_int;
}

/// A program of 0-1 variables, to be minimised.
#[derive(Clone, Default)]
pub(super) struct Model {
    pub columns: Vec<Column>,
    /// The least and the most that each row may add up to.
    pub rows: Vec<(f64, f64)>,
}

#[derive(Clone, Default)]
pub(super) struct Column {
    pub cost: f64,
    pub is_required: bool,
    /// Its weight in each row that has it, by rising row.
    pub weights: Vec<(c_int, f64)>,
}

pub(super) struct Solution {
    pub values: Vec<bool>,
    /// The objective, if CBC takes it for the least.
    pub least: Option<f64>,
    pub pivots: usize,
}

impl Cbc {
    pub(crate) fn get() -> Result<&'static Self, &'static str> {
        static CBC: LazyLock<Option<Cbc>> = LazyLock::new(|| {
            // SAFETY: loading CBC runs only the constructors of its own tables.
            let library = NAMES.into_iter().find_map(|name| unsafe { Library::new(name) }.ok())?;
            Cbc::bind(Box::leak(Box::new(library))).ok()
        });
        CBC.as_ref().ok_or(
            "it needs CBC 2.10, and libCbcSolver cannot be loaded; on Debian, install coinor-libcbc-dev",
        )
    }

    pub(super) fn solve(&self, Model { columns, rows }: &Model, parameters: &[(&str, String)]) -> Solution {
        // CBC keeps state in globals.
        static TURN: Mutex<()> = Mutex::new(());
        let (mut starts, mut positions, mut weights) = (vec![0], Vec::new(), Vec::new());
        for column in columns {
            positions.extend(column.weights.iter().map(|it| it.0));
            weights.extend(column.weights.iter().map(|it| it.1));
            starts.push(positions.len() as c_int);
        }
        let (lower, costs): (Vec<f64>, Vec<f64>) =
            columns.iter().map(|it| (f64::from(u8::from(it.is_required)), it.cost)).unzip();
        let (upper, (least, most)): (_, (Vec<f64>, Vec<f64>)) =
            (vec![1.0; columns.len()], rows.iter().copied().unzip());
        let text = |text: &str| CString::new(text).expect("a parameter has no zero byte");
        let _turn = TURN.lock().unwrap_or_else(PoisonError::into_inner);
        // SAFETY: each array has the length that CBC is told, and the solution has a value for each column.
        unsafe {
            let model = (self.create)();
            (self.load)(
                model,
                columns.len() as c_int,
                rows.len() as c_int,
                starts.as_ptr(),
                positions.as_ptr(),
                weights.as_ptr(),
                lower.as_ptr(),
                upper.as_ptr(),
                costs.as_ptr(),
                least.as_ptr(),
                most.as_ptr(),
            );
            (0..columns.len()).for_each(|column| (self.set_integer)(model, column as c_int));
            for (name, value) in parameters {
                (self.set_parameter)(model, text(name).as_ptr(), text(value).as_ptr());
            }
            (self.set_log_level)(model, 0);
            (self.solve)(model);
            let values = (self.values)(model);
            let solution = Solution {
                values: (0..columns.len()).map(|at| !values.is_null() && *values.add(at) > 0.5).collect(),
                least: ((self.is_optimal)(model) != 0).then(|| (self.objective)(model)),
                pivots: (self.pivots)(model).try_into().unwrap_or(0),
            };
            (self.delete)(model);
            solution
        }
    }
}
