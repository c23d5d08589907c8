use ranked_macros::ranked;

fn main() {
    ranked! { (list {}) };
    ranked! { (list item{1}) };
    ranked! { (quote (a {1})) };
}
