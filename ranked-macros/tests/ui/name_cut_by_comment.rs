use ranked_macros::ranked;

fn main() {
    ranked! {
        (list 'a//b
              'c)
    };
}
