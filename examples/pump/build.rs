//! Compiles the model to `$OUT_DIR/pump.rs`.

fn main() -> Result<(), ranked_compiler::BuildError> {
    ranked_compiler::compile_file("models/pump.rks")
}
