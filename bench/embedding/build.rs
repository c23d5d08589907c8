//! Compiles the model for the `build.rs` route.

fn main() -> Result<(), ranked_compiler::BuildError> {
    ranked_compiler::compile_file("queens.rks")
}
