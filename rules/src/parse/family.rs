//! Families of rules: `:for` makes one rule for each row of a table.

use super::Result;
use super::macros::Budget;
use super::sexp::Sexp;

const MAX_MEMBERS: usize = 256;
const MAX_TABLES: usize = 8;

/// A `:for`: the names, then rows of as many forms.
struct Table<'a> {
    names: &'a [Sexp],
    rows: Vec<&'a [Sexp]>,
}

/// Calls `define` with the name and the parts of each member, or of the `only` one. A plain rule is its only member.
pub(super) fn expand(
    name: &Sexp,
    mut items: &[Sexp],
    only: Option<usize>,
    define: &mut impl FnMut(String, &[Sexp]) -> Result<()>,
) -> Result<()> {
    let family = name.expect_atom("the rule's name")?;
    let mut tables = Vec::new();
    while let [key, table, rest @ ..] = items
        && key.atom() == Some(":for")
    {
        tables.push(read_table(table)?);
        items = rest;
    }
    if tables.is_empty() {
        return define(family.to_owned(), items);
    }
    let members = tables.iter().fold(1usize, |count, table| count.saturating_mul(table.rows.len()));
    if members > MAX_MEMBERS || tables.len() > MAX_TABLES {
        return Err(name.error(format!("a family has at most {MAX_MEMBERS} rules, from {MAX_TABLES} tables")));
    }
    for member in (0..members).filter(|&member| only.is_none_or(|only| only == member)) {
        let mut full_name = family.to_owned();
        let mut bindings = Vec::new();
        let mut stride = members;
        for table in &tables {
            stride /= table.rows.len();
            let row = table.rows[member / stride % table.rows.len()];
            full_name.push('/');
            full_name
                .push_str(row[0].expect_atom("a name first, which names the rule")?.trim_start_matches(':'));
            let forms = fill(row, &bindings)?;
            bindings.extend(table.names.iter().zip(forms));
        }
        define(full_name, &fill(items, &bindings)?)?;
    }
    Ok(())
}

/// A row may use the names of earlier tables, so it is filled in like the rule.
fn fill(forms: &[Sexp], bindings: &[(&Sexp, Sexp)]) -> Result<Vec<Sexp>> {
    let lookup =
        |atom: &str| bindings.iter().find(|(name, _)| name.atom() == Some(atom)).map(|(_, form)| form);
    let mut budget = Budget::default();
    forms.iter().map(|form| budget.substitute(form, form, None, &lookup)).collect()
}

fn read_table(table: &Sexp) -> Result<Table<'_>> {
    let [names, rows @ ..] = table.expect_list("`$name value …`")? else {
        return Err(table.error("this table is empty"));
    };
    let (names, rows): (_, Vec<&[Sexp]>) = match names.list() {
        Some(names) => {
            let fits = |row: &&[Sexp]| row.len() == names.len() && !row.is_empty();
            let wrong = |row: &Sexp| row.error(format!("expected a row of {} forms", names.len()));
            (
                names,
                rows.iter()
                    .map(|row| row.list().filter(fits).ok_or_else(|| wrong(row)))
                    .collect::<Result<_>>()?,
            )
        }
        None => (std::slice::from_ref(names), rows.chunks(1).collect()),
    };
    if let Some(name) = names.iter().find(|name| !name.atom().is_some_and(|name| name.starts_with('$'))) {
        return Err(name.error("a name in `:for` starts with `$`"));
    }
    if rows.is_empty() {
        return Err(table.error("this table has no rows"));
    }
    Ok(Table { names, rows })
}
