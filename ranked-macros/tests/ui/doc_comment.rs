use ranked_macros::ranked;

fn main() {
    ranked! {
        /// One.
        (+ 0 1)
    };
}
