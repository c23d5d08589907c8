use ranked_macros::ranked;

fn main() {
    ranked!(r#"(lenght '(1 2))"#);
    ranked!("(+ x 1)", 2);
}
