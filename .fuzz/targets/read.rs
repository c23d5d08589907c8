//! The run-time `read`: any text gives a datum or an error, and a datum, written, reads back.
#![no_main]

use ranked_runtime::read::datum;
use ranked_runtime::stack::on_large_stack;

libfuzzer_sys::fuzz_target!(|text: &str| {
    on_large_stack(|| {
        let Some(value) = datum(text).ok().filter(|value| !value.is(&ranked_runtime::Value::EOF)) else {
            return;
        };
        let written = value.written().to_string();
        let again = datum(&written).unwrap_or_else(|_| panic!("{written} cannot be read"));
        // These compare by identity, and so are not equal to their copies.
        let has_identity = ["#hasheq", "#rx", "#px"].iter().any(|mark| written.contains(mark));
        assert!(again == value || has_identity, "{written} reads as {}", again.written());
    });
});
