use ranked_macros::ranked;

fn main() {
    ranked! { (list 'a' 1) };
    ranked! { (list r"a\b") };
}
