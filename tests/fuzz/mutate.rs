//! Damages a text, mostly in ways that leave its brackets whole, so that a case gets far.

use fastrand::Rng;

const NUMBERS: &str = "0 0 1 1 2 3 7 63 64 65 127 128 129 255 256 65535 65536 16777215 16777216 2147483647 2147483648 \
    4294967295 4294967296 9223372036854775807 9223372036854775808 18446744073709551615 18446744073709551616 \
    170141183460469231731687303715884105728 340282366920938463463374607431768211456 \
    -1 -2 -2147483648 -9223372036854775808 1e308 1e999 1e-999 0x 0xFFFFFFFFFFFFFFFF 0.5 ?";

const ODDITIES: [&str; 16] = [
    "é", "最", "\u{feff}", "\u{2028}", "\0", "\r", "\t", "\\", "\"", "\"\"", "-", "()", "[]", "{}", "<>",
    "\\FF",
];

const OPENINGS: [&str; 5] = ["(", "[", "{", "<", "\""];
const CLOSINGS: [&str; 5] = [")", "]", "}", ">", "\""];

/// How often a piece is repeated. The last is past every limit on nesting.
const REPEATS: [usize; 6] = [2, 2, 3, 9, 70, 1100];

/// A piece is not repeated beyond so many bytes.
const MAX_REPEATED: usize = 8000;

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Word,
    Number,
    Space,
    Mark,
}

fn kind(token: &str) -> Kind {
    match token.chars().next() {
        Some('0'..='9') => Kind::Number,
        Some(first) if first.is_alphabetic() || first == '_' => Kind::Word,
        Some(first) if first.is_whitespace() => Kind::Space,
        _ => Kind::Mark,
    }
}

/// Digits stand apart from letters, so that widths and sizes are numbers too.
fn tokens(text: &str) -> Vec<&str> {
    let (mut all, mut start) = (Vec::new(), 0);
    for (at, _) in text.char_indices().skip(1) {
        if kind(&text[at..]) != kind(&text[start..]) || kind(&text[at..]) == Kind::Mark {
            all.push(&text[std::mem::replace(&mut start, at)..at]);
        }
    }
    all.push(&text[start..]);
    all
}

fn position(tokens: &[&str], random: &mut Rng, wanted: impl Fn(&str) -> bool) -> usize {
    let mut tries = std::iter::repeat_with(|| random.usize(..tokens.len())).take(200);
    tries.find(|&at| wanted(tokens[at])).unwrap_or(0)
}

/// The tokens from a random opening bracket to its partner.
fn group(tokens: &[&str], random: &mut Rng, opening: Option<&str>) -> std::ops::Range<usize> {
    let start =
        position(tokens, random, |it| opening.map_or(OPENINGS.contains(&it), |opening| it == opening));
    let closing = OPENINGS.iter().position(|&it| it == tokens[start]).map(|at| CLOSINGS[at]);
    let mut depth = 1;
    let length = tokens[start + 1..].iter().position(|&token| {
        depth += if Some(token) == closing { -1 } else { i32::from(token == tokens[start]) };
        depth == 0
    });
    start..start + length.map_or(1, |length| length + 2)
}

fn repeats(piece: &str, random: &mut Rng) -> usize {
    random.choice(REPEATS).unwrap().min(2.max(MAX_REPEATED / piece.len().max(1)))
}

/// `text` with a few changes, some of which bring pieces of `donor`.
pub fn mutate(text: &str, donor: &str, random: &mut Rng) -> String {
    (0..[1, 1, 1, 2, 3][random.usize(..5)]).fold(text.to_owned(), |text, _| {
        let donor = if random.bool() { donor } else { &text };
        match random.u8(..13) {
            10.. => change_size(tokens(&text), random),
            0 => change_bytes(&text, random),
            1 => change_lines(&text, donor, random),
            2..5 => change_groups(&tokens(&text), &tokens(donor), random),
            _ => change_tokens(tokens(&text), &tokens(donor), random),
        }
    })
}

fn change_bytes(text: &str, random: &mut Rng) -> String {
    let (mut bytes, at) = (text.as_bytes().to_vec(), random.usize(..=text.len()));
    match (random.u8(..4), at < text.len()) {
        (0, _) => bytes.truncate(at),
        (1, true) => bytes[at] ^= 1 << random.u8(..8),
        (2, true) => drop(bytes.remove(at)),
        _ => drop(bytes.splice(at..at, random.choice(ODDITIES).unwrap().bytes())),
    }
    String::from_utf8_lossy(&bytes).into_owned()
}

fn change_lines(text: &str, donor: &str, random: &mut Rng) -> String {
    let (mut lines, others): (Vec<_>, Vec<_>) = (text.split('\n').collect(), donor.split('\n').collect());
    let [at, other] = [(); 2].map(|()| random.usize(..lines.len()));
    match random.u8(..3) {
        0 => drop(lines.remove(at)),
        1 => lines.swap(at, other),
        _ => lines.insert(at, random.choice(others).unwrap()),
    }
    lines.join("\n")
}

fn change_groups(tokens: &[&str], donor: &[&str], random: &mut Rng) -> String {
    let span = group(tokens, random, None);
    let (open, close) = (tokens[span.start], tokens[span.end - 1]);
    let (whole, inside) =
        (tokens[span.clone()].concat(), &tokens[span.start + 1..(span.end - 1).max(span.start + 1)]);
    let (inside, comma) = (inside.concat(), if random.bool() { ", " } else { " " });
    let changed = match random.u8(..9) {
        0 => String::new(),
        1 => [open, close].concat(),
        2 => [open, &vec![&inside[..]; repeats(&inside, random)].join(comma), close].concat(),
        3 => [open, inside.rsplit_once(comma).unwrap_or_default().0, close].concat(),
        4 => vec![&whole[..]; repeats(&whole, random)].join(comma),
        5 => {
            let head =
                [open, inside.split_inclusive(' ').next().filter(|_| random.bool()).unwrap_or("")].concat();
            let depth = repeats(&head, random);
            [head.repeat(depth), whole, close.repeat(depth)].concat()
        }
        _ => donor[group(donor, random, Some(open))].concat(),
    };
    [tokens[..span.start].concat(), changed, tokens[span.end..].concat()].concat()
}

/// A size, a width or a constant becomes extreme wherever it is, so that the types still agree.
fn change_size(mut tokens: Vec<&str>, random: &mut Rng) -> String {
    let is_in_name = |tokens: &[&str], at: usize| {
        tokens[at.saturating_sub(2)..at].iter().any(|it| ["%", "^", "#"].contains(it))
    };
    let numbers: Vec<usize> = (0..tokens.len())
        .filter(|&at| kind(tokens[at]) == Kind::Number && !is_in_name(&tokens, at))
        .collect();
    let Some(&first) = random.choice(&numbers) else { return tokens.concat() };
    let (old, new, is_alone) = (tokens[first], extreme(random), random.u8(..4) == 0);
    numbers.into_iter().filter(|&at| at == first || !is_alone).for_each(|at| {
        if tokens[at] == old {
            tokens[at] = new;
        }
    });
    tokens.concat()
}

fn extreme(random: &mut Rng) -> &'static str {
    random.choice(NUMBERS.split_whitespace().collect::<Vec<_>>()).unwrap()
}

fn change_tokens<'a>(mut tokens: Vec<&'a str>, donor: &[&'a str], random: &mut Rng) -> String {
    let wanted = [Kind::Number, Kind::Number, Kind::Word, Kind::Word, Kind::Mark][random.usize(..5)];
    // A value or a block that is renamed at one place only is the dullest of errors.
    let is_in_name = |at: usize| {
        tokens[at.saturating_sub(2)..at]
            .iter()
            .rev()
            .take_while(|it| kind(it) != Kind::Space)
            .any(|it| ["%", "^"].contains(it))
    };
    let tries = [(); 3].map(|()| position(&tokens, random, |it| kind(it) == wanted));
    let at = tries.into_iter().find(|&at| !is_in_name(at)).unwrap_or(tries[0]);
    let old = tokens[at];
    let new = match random.u8(..10) {
        0 => "",
        1 if wanted != Kind::Number => random.choice(ODDITIES).unwrap(),
        1..8 if wanted == Kind::Number => extreme(random),
        _ => donor[position(donor, random, |it| kind(it) == wanted)],
    };
    // A type or a name that changes everywhere still agrees with itself.
    if wanted != Kind::Mark && random.u8(..5) < 2 {
        let is_name = |before: &str| before.ends_with(['%', '^']);
        for other in 1..tokens.len() {
            if tokens[other] == old && !(wanted == Kind::Number && is_name(tokens[other - 1])) {
                tokens[other] = new;
            }
        }
    }
    tokens[at] = new;
    tokens.concat()
}
