//! The process that runs the program, and answers the requests that the supervisor passes on.

use std::io::{self, BufRead, Write};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use super::reply::{Failure, Kind, Reply};
pub(crate) use super::request::Offer;
use super::request::{Members, Question, Request};
use crate::graph::Rank;
use crate::library::{json, listing, ports, procedures, rankings};
use crate::procedure::{call, finish};
use crate::program::ending::{Ending, OUT_OF_TIME, report};
use crate::program::guard::Clock;
use crate::program::standing::with_known;
use crate::program::ticker::Ticker;
use crate::program::{self, flushed};
use crate::raise::{Cause, Fault, Raise, Result};
use crate::search::{Shared, with_watch};
use crate::value::Value;

/// How long code that is out of time may take to notice that and unwind, before the worker ends.
const GRACE: Duration = Duration::from_millis(500);
/// The time between two looks at [`LAST_MOMENT`] and at the supervisor.
const LOOK: Duration = Duration::from_millis(100);

/// When the worker ends, unless it has finished the present request.
static LAST_MOMENT: Mutex<Option<Instant>> = Mutex::new(None);

pub(super) fn main(start: fn() -> Result<()>) -> ! {
    #[cfg(unix)]
    let supervisor = std::os::unix::process::parent_id();
    let look = move || {
        #[cfg(unix)]
        if std::os::unix::process::parent_id() != supervisor {
            Ending::default().exit_in_silence();
        }
        if let Some(moment) = *last_moment()
            && Instant::now() >= moment
        {
            Ending::new(OUT_OF_TIME, String::new()).exit_in_silence();
        }
    };
    let _ticker =
        Ticker::start(LOOK, Box::new(look)).unwrap_or_else(|fault| Ending::unguarded(&fault).exit());
    program::run(Clock::Off, || ports::without_standard_streams(start))
}

fn last_moment() -> MutexGuard<'static, Option<Instant>> {
    LAST_MOMENT.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Says with an empty line that the top level has run, and then answers until the input ends.
pub(crate) fn answer_requests(offer: Offer) -> Result<()> {
    let converse = || {
        let send = |line: &str| io::stdout().write_all(line.as_bytes()).and_then(|()| io::stdout().flush());
        send("\n")?;
        io::stdin().lock().split(b'\n').try_for_each(|line| send(&reply(&line?, offer).to_string()))
    };
    converse().map_err(|fault| match fault.kind() {
        io::ErrorKind::BrokenPipe => Raise::new(Cause::Exit(0)),
        _ => Raise::message(Fault::Filesystem, format_args!("cannot take requests: {fault}")),
    })
}

fn reply(line: &[u8], offer: Offer) -> Reply {
    let mut id = None;
    let request = Members::parse(line).and_then(|mut members| {
        id = members.id();
        Request::read(members, offer)
    });
    Reply {
        id,
        outcome: request.map_err(|problem| Failure::new(Kind::Request, problem)).and_then(within_budget),
    }
}

fn within_budget(request: Request) -> std::result::Result<String, Failure> {
    let deadline = request.time.and_then(|time| Instant::now().checked_add(time));
    let (mut spent, mut rows) = (None, None);
    let mut watch = |steps| {
        let (kind, message) = if request.steps.is_some_and(|limit| steps > limit) {
            (Kind::Steps, "the request ran out of steps")
        } else if deadline.is_some_and(|deadline| Instant::now() >= deadline) {
            (Kind::Time, "the request ran out of time")
        } else {
            return Ok(());
        };
        spent.get_or_insert_with(|| Failure::new(kind, with_known(message)));
        // No handler catches an escape to a place that does not exist.
        Err(Raise::new(Cause::Escape { target: Value::VOID, result: Value::VOID }))
    };
    *last_moment() = deadline.and_then(|deadline| deadline.checked_add(GRACE));
    let (outcome, _) = with_watch(&mut watch, || answer(&request, &mut rows));
    *last_moment() = None;
    flushed(outcome).map_err(|raise| {
        let mut failure = spent.unwrap_or_else(|| Failure::new(Kind::Model, report(&raise)));
        failure.found = rows.as_deref().map(array);
        failure
    })
}

/// The answer, as JSON. `rows` gets each row as it is found, if rows are asked for.
fn answer(request: &Request, rows: &mut Option<Vec<String>>) -> Result<String> {
    let result = result_of(request)?;
    match &request.question {
        &Question::Rows(count, up_to) => show(&Shared::of(result), count, up_to, rows.insert(Vec::new())),
        Question::Named(procedure, options) => {
            json::approximate(&call(procedure, &[&result].into_iter().chain(options).collect::<Vec<_>>())?)
        }
    }
}

fn result_of(Request { provided, arguments, keywords, .. }: &Request) -> Result {
    if provided.as_procedure().is_none() {
        return Ok(provided.clone());
    }
    let (keywords, values): (Vec<_>, Vec<_>) = keywords.iter().cloned().unzip();
    let [keywords, values, arguments] = [keywords, values, arguments.clone()].map(Value::list);
    finish(procedures::keyword_apply(&[provided, &keywords, &values, &arguments]))
}

fn show(ranking: &Shared, count: usize, up_to: Rank, rows: &mut Vec<String>) -> Result<String> {
    for row in rankings::rows(ranking, up_to).take(count) {
        let (value, rank) = row?;
        rows.push(listing::json_row(&value, rank)?);
    }
    Ok(array(rows))
}

fn array(items: &[String]) -> String {
    format!("[{}]", items.join(","))
}
