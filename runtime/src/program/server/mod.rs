//! A program as a server: calls of what it provides come in as lines of JSON, and answers go out.
//!
//! ```text
//! {"id":1,"function":"forecast","arguments":[2],"question":"best"}   ⇒   {"id":1,"answer":["dry"]}
//! ```
//!
//! The process that the user starts is a [`supervisor`], which runs none of the program. It passes
//! each line to a [`worker`], a second run of the same executable. Code that cannot be unwound, such
//! as an endless loop or one that fills the memory, then costs a worker and not the conversation.

mod reply;
mod request;
mod supervisor;
pub(crate) mod worker;

use crate::raise::Result;

/// The variable that is set for a worker.
const WORKER: &str = "RKSC_WORKER";

/// The `main` of a server. `start` runs the top level, whose last step is [`worker::answer_requests`].
pub fn main(start: fn() -> Result<()>) -> ! {
    if std::env::var_os(WORKER).is_some() { worker::main(start) } else { supervisor::main() }
}
