use ranked_macros::ranked;

fn main() {
    macro_rules! increment {
        ($number:tt) => {
            ranked! { (+ -$number 1) }
        };
    }
    increment!(2);
}
