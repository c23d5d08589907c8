//! What a program learns from its surroundings: its arguments, the environment and the time.

use std::time::{Duration, Instant, SystemTime};

use cpu_time::ProcessTime;

use super::parameters::Parameter;
use super::ports::write_output;
use super::strings::constant;
use crate::primitive::{Procedure, primitives};
use crate::raise::Result;
use crate::value::{List, Str, Value, Vector};

thread_local! {
    static ARGUMENTS: Parameter = Parameter::built_in(
        "current-command-line-arguments",
        Value::vector(std::env::args_os().skip(1).map(|argument| constant(argument.to_string_lossy().chars()))),
        "(vectorof string?)",
        |value| value.get::<Vector>().is_some_and(|vector| vector.iter().all(|item| item.get::<Str>().is_some())),
    );
    static START: Instant = Instant::now();
}

/// Leaves the program no arguments, in a process whose own are not meant for it.
pub(crate) fn hide_arguments() {
    ARGUMENTS.with(|arguments| arguments.replace(Value::vector([])));
}

fn since_1970() -> Duration {
    SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default()
}

fn whole_milliseconds(duration: Duration) -> u64 {
    duration.as_millis().try_into().unwrap_or(u64::MAX)
}

fn processor_time() -> Duration {
    ProcessTime::try_now().map(|now| now.as_duration()).unwrap_or_default()
}

/// What `procedure` returns, and the milliseconds of processor time and of real time that it takes.
fn timed(procedure: Procedure, arguments: &[&Value]) -> Result<(Value, u64, u64)> {
    let (used, start) = (processor_time(), Instant::now());
    let result = procedure.call(arguments)?;
    Ok((
        result,
        whole_milliseconds(processor_time().saturating_sub(used)),
        whole_milliseconds(start.elapsed()),
    ))
}

primitives!(
    /// The parameter `current-command-line-arguments`.
    #[scheme("#%current-command-line-arguments", Pure)]
    fn current_command_line_arguments() -> Parameter {
        ARGUMENTS.with(Parameter::clone)
    }

    /// The value of the environment variable `name`, or `#f`.
    #[scheme("getenv", Impure)]
    fn getenv(name: String) -> Value {
        std::env::var_os(name).map_or(Value::FALSE, |value| Value::from(&*value.to_string_lossy()))
    }

    /// The whole seconds since the start of 1970.
    #[scheme("current-seconds", Impure)]
    fn current_seconds() -> u64 {
        since_1970().as_secs()
    }

    /// The whole milliseconds since the start of 1970.
    #[scheme("current-milliseconds", Impure)]
    fn current_milliseconds() -> u64 {
        whole_milliseconds(since_1970())
    }

    /// The milliseconds since the start of 1970, as a float.
    #[scheme("current-inexact-milliseconds", Impure)]
    fn current_inexact_milliseconds() -> f64 {
        since_1970().as_secs_f64() * 1000.0
    }

    /// The milliseconds on a clock that never goes back, as a float.
    #[scheme("current-inexact-monotonic-milliseconds", Impure)]
    fn current_inexact_monotonic_milliseconds() -> f64 {
        START.with(Instant::elapsed).as_secs_f64() * 1000.0
    }

    /// The whole milliseconds of processor time that the program has used.
    #[scheme("current-process-milliseconds", Impure)]
    fn current_process_milliseconds() -> u64 {
        whole_milliseconds(processor_time())
    }

    /// Does nothing: memory is freed as soon as nothing refers to it.
    #[scheme("collect-garbage", Pure)]
    fn collect_garbage(_request: Option<&Value>) {}

    /// Applies `procedure` to `arguments`. Returns a list of its results, the milliseconds of processor
    /// time and of real time that it took, and 0 for garbage collection.
    #[scheme("time-apply", Impure)]
    fn time_apply(procedure: Procedure, arguments: List) -> Result {
        let (result, processor, real) = timed(procedure, &Vec::from_iter(arguments))?;
        let results = Value::list(result.results().iter().cloned());
        Ok(Value::values([results, processor.into(), real.into(), Value::small(0)]))
    }

    /// Calls `thunk`, and prints how long it took.
    #[scheme("#%time", Impure)]
    fn time(thunk: Procedure) -> Result {
        let (result, processor, real) = timed(thunk, &[])?;
        write_output(&format!("cpu time: {processor} real time: {real} gc time: 0\n"))?;
        Ok(result)
    }
);
