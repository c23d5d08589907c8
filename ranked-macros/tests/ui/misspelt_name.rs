use ranked_macros::ranked;

fn main() {
    ranked! {
        (define (todays-weather) (nrm "dry" exc "wet"))
        (todays-wether)
    };
}
