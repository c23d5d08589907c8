use ranked_macros::ranked;

fn main() {
    ranked! { (define x 1) };
}
