//! Each kind of mistake in a `ranked!`, with the message and the token that it points at.
//!
//! After a change, `TRYBUILD=overwrite cargo test -p ranked-macros --test ui` rewrites the `.stderr` files.

#[test]
fn mistakes_point_at_their_tokens() {
    trybuild::TestCases::new().compile_fail("tests/ui/*.rs");
}
