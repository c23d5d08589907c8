//! The expander and every stage after it: any text gives Rust that parses, or diagnostics.
#![no_main]

use std::ops::Range;
use std::sync::LazyLock;

use fastrand::Rng;
use ranked_compiler::Stage;
use ranked_compiler::expand::{Mode, manual};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let mode = match text.lines().next() {
        Some(";test") => Mode::Test,
        Some(";library") => Mode::Library,
        Some(";expression") => Mode::Expression { parameters: vec!["x".into()] },
        _ => Mode::Run,
    };
    drop(ranked_fuzz::compile(text, mode, Stage::Rust));
});

// Most changes to single bytes stop at the reader, so three in four are made to whole forms.
libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, most: usize, seed: u32| {
    let mut random = Rng::with_seed(seed.into());
    let text = data[..size].to_vec();
    let (Some(target), Some(source)) = (some_form(&text, &mut random), some_form(&text, &mut random)) else {
        return libfuzzer_sys::fuzzer_mutate(data, size, most);
    };
    let replacement = match random.u8(..8) {
        0 | 1 => return libfuzzer_sys::fuzzer_mutate(data, size, most),
        2 => Vec::new(),
        3 => [&text[target.clone()], &text[source]].join(&b' '),
        4 => {
            let (name, form) = (NAMES[random.usize(..NAMES.len())].as_bytes(), &text[target.clone()]);
            if form.starts_with(b"(") { [b"(", name, b" ", form, b")"].concat() } else { name.to_vec() }
        }
        _ => text[source].to_vec(),
    };
    splice(&text, target, &replacement, &mut data[..most])
});

libfuzzer_sys::fuzz_crossover!(|first: &[u8], second: &[u8], out: &mut [u8], seed: u32| {
    let mut random = Rng::with_seed(seed.into());
    let target = some_form(first, &mut random).unwrap_or_default();
    splice(first, target, &second[some_form(second, &mut random).unwrap_or_default()], out)
});

/// Every built-in name.
static NAMES: LazyLock<Vec<&str>> = LazyLock::new(|| {
    let defined = manual().into_iter().flat_map(|chapter| chapter.entries).map(|entry| entry.name);
    defined.chain(ranked_runtime::library::primitives().map(|primitive| primitive.name())).collect()
});

/// The place of a word, or of a bracket and all up to its partner.
fn some_form(text: &[u8], random: &mut Rng) -> Option<Range<usize>> {
    let (mut forms, mut open, mut word) = (Vec::new(), Vec::new(), 0);
    for (at, byte) in text.iter().enumerate().filter(|(_, byte)| b"()[] \n".contains(byte)) {
        forms.extend((word < at).then_some(word..at));
        word = at + 1;
        match byte {
            b'(' | b'[' => open.push(at),
            b')' | b']' => forms.extend(open.pop().map(|start| start..at + 1)),
            _ => {}
        }
    }
    random.choice(forms)
}

/// Writes as much as fits of `text`, with `replacement` for `target`, and returns the length.
fn splice(text: &[u8], target: Range<usize>, replacement: &[u8], out: &mut [u8]) -> usize {
    let whole = [&text[..target.start], replacement, &text[target.end..]].concat();
    let length = whole.len().min(out.len());
    out[..length].copy_from_slice(&whole[..length]);
    length
}
