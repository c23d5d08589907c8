use ranked_macros::ranked;

fn main() {
    ranked! { (nrm 1 2) };
}
