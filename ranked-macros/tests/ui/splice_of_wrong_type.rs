use ranked_macros::ranked;

fn main() {
    struct Plain;
    ranked! { (list {Plain}) };
}
