//! The compiler's reader: any text gives forms or a diagnostic, and the forms, printed, read back.
#![no_main]

use ranked_compiler::Stage;
use ranked_compiler::expand::Mode;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let read = |text| ranked_fuzz::compile(text, Mode::Run, Stage::Syntax);
    let Ok(printed) = read(text) else { return };
    // Whether `!` is a prefix depends on what it touches, and the listing does not keep that.
    if !printed.contains('!') {
        let again = read(&printed).unwrap_or_else(|refusal| panic!("{refusal}"));
        assert_eq!(again, printed);
    }
});
