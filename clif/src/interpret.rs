//! Runs functions in Cranelift's interpreter.

use cranelift_codegen::data_value::{DataValue, DisplayDataValues};
use cranelift_codegen::ir::Function;
use cranelift_interpreter::environment::FunctionStore;
use cranelift_reader::{RunCommand, parse_run_command};
use egret_ir::Diagnostic;

use crate::execute::{cannot_run, execute};
use crate::file::{File, guarded, is_command, name_of};

/// A `; run:` or `; print:` line, and what came of it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct RunLine {
    /// The line, without its `;`.
    pub text: String,
    /// The results; or else why there are none.
    pub results: Result<String, String>,
    /// Whether they are what it expects.
    pub holds: bool,
}

impl File {
    /// Whether it has a function of this name, which may have its `%`.
    pub fn defines(&self, name: &str) -> bool {
        self.function(name).is_some()
    }

    fn function(&self, name: &str) -> Option<&Function> {
        self.functions.iter().map(|it| &it.function).find(|it| name_of(it) == name.trim_start_matches('%'))
    }

    /// Calls the function `name` on `arguments`, which are written as in a `run` line.
    pub fn call(&self, name: &str, arguments: &[String]) -> Result<Vec<String>, String> {
        let function = self.function(name).ok_or_else(|| format!("there is no function `{name}`"))?;
        let parameters = &function.signature.params;
        if parameters.len() != arguments.len() {
            return Err(format!("`{name}` takes {} argument(s), not {}", parameters.len(), arguments.len()));
        }
        let written = |(text, parameter): (&String, &cranelift_codegen::ir::AbiParam)| {
            let bits = match parameter.value_type {
                cranelift_codegen::ir::types::F32 => {
                    text.parse().ok().map(|it: f32| DataValue::F32(it.into()))
                }
                cranelift_codegen::ir::types::F64 => {
                    text.parse().ok().map(|it: f64| DataValue::F64(it.into()))
                }
                _ => None,
            };
            bits.map_or_else(|| text.clone(), |it| it.to_string())
        };
        let texts: Vec<String> = arguments.iter().zip(parameters).map(written).collect();
        let Some(RunCommand::Print(call)) = command(&format!("print: %f({})", texts.join(", ")), function)?
        else {
            return Err("cannot read the arguments".to_owned());
        };
        Ok(self.interpret(function, &call.args, None)?.iter().map(DataValue::to_string).collect())
    }

    /// Fails at the first `run` or `print` line that names a function which the file does not have.
    pub fn check_run_lines(&self) -> Result<(), Diagnostic> {
        for entry in &self.functions {
            for comment in entry.comments.iter().filter(|it| is_command(it)) {
                let Ok(Some(RunCommand::Print(call) | RunCommand::Run(call, ..))) =
                    command(comment, &entry.function)
                else {
                    continue;
                };
                // A bare `run` has no name in it.
                let name = format!("%{}", call.func);
                if let Some(column) = comment.find(&name).filter(|_| !self.defines(&name)) {
                    let line = self.text()[entry.span.start..].find(comment).unwrap_or(0);
                    let start = entry.span.start + line + column;
                    return Err(self
                        .source
                        .error(start..start + name.len(), format!("there is no function `{name}`")));
                }
            }
        }
        Ok(())
    }

    /// Tries each `run` and `print` line, for at most `fuel` instructions. One that names no function of the file
    /// calls the function that it follows.
    pub fn run_lines(&self, fuel: Option<u64>) -> Vec<RunLine> {
        let lines =
            self.functions.iter().flat_map(|entry| entry.comments.iter().map(|it| (&entry.function, it)));
        let run = |(own, comment): (&Function, &String)| {
            let mut results = Err("it is no command".to_owned());
            let mut call = |name: &str, arguments: &[DataValue]| {
                let function = if name == name_of(own) { own } else { self.function(name).unwrap_or(own) };
                let values = self.interpret(function, arguments, fuel);
                results = values.as_ref().map(|it| DisplayDataValues(it).to_string()).map_err(String::clone);
                values
            };
            let holds = match command(comment, own) {
                Ok(Some(RunCommand::Print(it))) => call(&it.func, &it.args).is_ok(),
                Ok(it) => it.is_some_and(|it| it.run(call).is_ok()),
                Err(reason) => {
                    results = Err(reason);
                    false
                }
            };
            RunLine { text: comment.trim_start_matches([';', ' ']).to_owned(), results, holds }
        };
        lines.filter(|(_, comment)| is_command(comment)).map(run).collect()
    }

    pub(crate) fn interpret(
        &self,
        function: &Function,
        arguments: &[DataValue],
        fuel: Option<u64>,
    ) -> Result<Vec<DataValue>, String> {
        // Two functions may have one name, and the one that is called then has it.
        let mut store = FunctionStore::default();
        for it in [function].into_iter().chain(self.functions.iter().map(|it| &it.function)) {
            if store.index_of(&it.name.to_string()).is_none() {
                store.add(it.name.to_string(), it);
            }
        }
        guarded(|| execute(store, function, arguments, fuel)).map_err(cannot_run)?
    }
}

fn command(text: &str, function: &Function) -> Result<Option<RunCommand>, String> {
    guarded(|| parse_run_command(text, &function.signature))?.map_err(|error| error.message)
}
