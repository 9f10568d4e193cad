//! The pass's options, as LLVM spells them: `target=size;rules=my.rules`.

#[derive(Default)]
pub struct Options<'a> {
    pub target: Option<&'a str>,
    pub rules: Vec<&'a str>,
    pub proofs: Vec<&'a str>,
    pub disabled: Vec<String>,
    pub no_search: bool,
    pub jobs: Option<u16>,
}

const KNOWN: &str = "target=NAME|FILE, rules=FILE, proofs=FILE, disable=GLOB, no-search and jobs=N";

impl<'a> Options<'a> {
    /// Of two values for `target` or `jobs`, the later counts.
    pub fn parse(text: &'a str) -> Result<Self, String> {
        let mut options = Self::default();
        for option in text.split(';').filter(|option| !option.is_empty()) {
            match option.split_once('=') {
                Some(("target", name)) => options.target = Some(name),
                Some(("rules", file)) => options.rules.push(file),
                Some(("proofs", file)) => options.proofs.push(file),
                Some(("disable", glob)) => options.disabled.push(glob.to_owned()),
                Some(("jobs", count)) => {
                    let count = count.parse().ok().filter(|count| (1..=1024).contains(count));
                    options.jobs = Some(count.ok_or(format!("`{option}` needs a number from 1 to 1024"))?);
                }
                None if option == "no-search" => options.no_search = true,
                _ => return Err(format!("there is no option `{option}`; there are {KNOWN}")),
            }
        }
        Ok(options)
    }
}
