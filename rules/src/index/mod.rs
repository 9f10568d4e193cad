//! Loads built-in rules by an index, so that each is read and checked only when it is first used.
//!
//! The index is text. Its head has a hash of what the library held before, and one of each file; if
//! any differs, the files are read in full. After a blank line, each file has a line `file`, each of
//! its forms a line `@ GAP LENGTH`, and each rule of a form a [`line`]. A form without rules is read at once.
//!
//! The index is not trusted. A rule that has been read must give its line again, and the line has the
//! fingerprint by which its proof was found. Start reading at [`Library::load_indexed`].

mod line;

use std::fmt::Write;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use egret_ir::{Diagnostics, Source};

use crate::fingerprint::Fingerprint;
use crate::library::Library;
use crate::outline::Piece;
use crate::parse::{self, Sexp};
use crate::rule::{Parts, Rule};

const HEADER: &str = "egret-index 1";

const FAULTY: &str =
    "the index of the built-in rules is faulty; run the test `the_indexes_are_fresh` with EGRET_UPDATE=1";

/// A rule or a family of them, in its file.
struct Form {
    /// The ops and abbreviations, once all files are loaded.
    scope: Arc<OnceLock<Library>>,
    source: Source,
    span: Range<usize>,
    read: OnceLock<Sexp>,
}

/// Where the text of a rule is, and what the index says of it.
#[derive(Clone)]
pub(crate) struct Deferred {
    form: Arc<Form>,
    member: usize,
    line: &'static str,
    pieces: &'static str,
}

impl std::fmt::Debug for Deferred {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(self.line)
    }
}

impl Deferred {
    fn scope(&self) -> &Library {
        self.form.scope.get().expect("no rule is used while its files are loaded")
    }

    pub(crate) fn pieces(&self) -> impl Iterator<Item = Piece> {
        self.pieces.split_ascii_whitespace().map(|word| line::piece(self.scope(), word).expect(FAULTY))
    }

    #[cold]
    pub(crate) fn check(&self) -> Box<Parts> {
        let Form { source, span, read, .. } = &*self.form;
        let form = read.get_or_init(|| parse::form_at(source, span.clone()).expect(FAULTY));
        let rule = parse::member(self.scope(), source, form, self.member);
        let rule = rule.filter(|rule| line::write(self.scope(), rule) == self.line);
        rule.and_then(|rule| rule.parts.into_inner()).expect(FAULTY)
    }
}

impl Library {
    /// Adds built-in `files`, and [seals](Self::seal) the library. `index` is [`Self::index`] of them,
    /// or of a longer list. Returns how many rules each file has.
    #[doc(hidden)]
    pub fn load_indexed(&mut self, files: &[Source], index: &'static str) -> Result<Vec<usize>, Diagnostics> {
        let hashes: Vec<Fingerprint> = files.iter().map(|file| Fingerprint::of_text(file.text())).collect();
        let body = index.strip_prefix(&self.head(files, &hashes)).and_then(|it| it.split_once("\nfile\n"));
        let mut lines = body.map(|(_, body)| body.split_terminator('\n'));
        let (scope, mut counts) = (Arc::default(), Vec::new());
        for (file, hash) in files.iter().zip(hashes) {
            let before = self.rules.len();
            match &mut lines {
                Some(lines) => {
                    self.load_section(file, &scope, lines.take_while(|&line| line != "file"))?;
                    self.history = self.history.followed_by(hash);
                }
                None => self.load(file)?,
            }
            counts.push(self.rules.len() - before);
        }
        self.seal();
        let rules = std::mem::take(&mut self.rules);
        scope.get_or_init(|| self.clone());
        self.rules = rules;
        Ok(counts)
    }

    fn load_section(
        &mut self,
        file: &Source,
        scope: &Arc<OnceLock<Library>>,
        lines: impl Iterator<Item = &'static str>,
    ) -> Result<(), Diagnostics> {
        let (mut lines, mut end) = (lines.peekable(), 0);
        while let Some(place) = lines.next() {
            let span = span_after(end, place).expect(FAULTY);
            end = span.end;
            if lines.peek().is_none_or(|line| line.starts_with('@')) {
                let form = parse::form_at(file, span).expect(FAULTY);
                parse::load_form(self, file, &form).map_err(|error| error.locate(file))?;
                continue;
            }
            let form =
                Arc::new(Form { scope: scope.clone(), source: file.clone(), span, read: OnceLock::new() });
            for (member, line) in std::iter::from_fn(|| lines.next_if(|it| !it.starts_with('@'))).enumerate()
            {
                let (name, fingerprint, outline, pieces) = line::read(self, line).expect(FAULTY);
                let deferred = Some(Deferred { form: form.clone(), member, line, pieces });
                self.rules.push(Rule {
                    name: name.into(),
                    fingerprint,
                    outline,
                    parts: OnceLock::new(),
                    deferred,
                });
            }
        }
        Ok(())
    }

    /// The index by which [`Self::load_indexed`] would add `files` to this library.
    #[doc(hidden)]
    pub fn index(mut self, files: &[Source]) -> Result<String, Diagnostics> {
        let hashes: Vec<Fingerprint> = files.iter().map(|file| Fingerprint::of_text(file.text())).collect();
        let mut text = self.head(files, &hashes) + "\n";
        for file in files {
            text += "file\n";
            let mut end = 0;
            for form in parse::read(file.text()).map_err(|error| error.locate(file))? {
                let before = self.rules.len();
                parse::load_form(&mut self, file, &form).map_err(|error| error.locate(file))?;
                _ = writeln!(text, "@ {} {}", form.span.start - end, form.span.len());
                end = form.span.end;
                for rule in self.rules[before..].iter().filter(|_| parse::family_of(&form).is_some()) {
                    _ = writeln!(text, "{}", line::write(&self, rule));
                }
            }
        }
        Ok(text)
    }

    fn head(&self, files: &[Source], hashes: &[Fingerprint]) -> String {
        let lines = files.iter().zip(hashes).map(|(file, hash)| format!("{hash} {}\n", file.name()));
        format!("{HEADER}\n{}\n{}", self.history, lines.collect::<String>())
    }
}

/// Places count from the end of the form before, so that an edit changes few lines.
fn span_after(end: usize, place: &str) -> Option<Range<usize>> {
    let (gap, length) = place.strip_prefix("@ ")?.split_once(' ')?;
    let start = end.checked_add(gap.parse().ok()?)?;
    Some(start..start.checked_add(length.parse().ok()?)?)
}

#[cfg(test)]
mod tests {
    use super::*;

    const TEXT: &str = "(defop xor ((a ?t) (b ?t)) -> ?t :value (xor a b))
        (rule first (xor ?x ?x) => 0)
        (define-pattern (not ?x) (xor ?x -1))
        (rule family :for ($n 0 1) (xor (not ?x) $n) => (xor ?x (const (not $n))))";

    fn load(text: &str, edit: impl Fn(String) -> String) -> Library {
        let index = edit(Library::default().index(&[Source::new("a.rules", TEXT)]).unwrap());
        let mut library = Library::default();
        assert_eq!(library.load_indexed(&[Source::new("a.rules", text)], index.leak()).unwrap(), [3]);
        library
    }

    fn read(library: &Library) -> Vec<bool> {
        library.rules().iter().map(|rule| rule.parts.get().is_some()).collect()
    }

    #[test]
    fn a_rule_is_read_when_it_is_used() {
        let library = load(TEXT, |index| index);
        let rule = &library.rules()[2];
        assert_eq!((rule.name(), rule.outline().depth), ("family/1", 2));
        assert_eq!(rule.pieces().last(), Some(Piece::Literal(u128::MAX)));
        assert_eq!(read(&library), [false; 3]);
        assert_eq!(rule.place(), "a.rules:4");
        assert_eq!(read(&library), [false, false, true]);
    }

    #[test]
    fn an_edited_file_is_read_in_full() {
        let (old, new) = (load(TEXT, |index| index), load(&TEXT.replace("=> 0", "=> 1"), |index| index));
        assert_eq!(read(&new), [true; 3]);
        assert_ne!(old.rules()[0].fingerprint(), new.rules()[0].fingerprint());
    }

    #[test]
    fn a_wrong_line_is_not_believed() {
        let fingerprint = load(TEXT, |index| index).rules()[0].fingerprint().to_string();
        for (right, wrong) in [("xor ?0 ?0", "xor ?0 ?1"), (&fingerprint, &"0".repeat(32))] {
            let library = load(TEXT, |index| index.replace(right, wrong));
            assert!(std::panic::catch_unwind(|| library.rules()[0].guards().len()).is_err(), "{wrong}");
        }
    }
}
