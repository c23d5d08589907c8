//! Between seconds since 1970 and the calendar, in UTC or the local time zone.

use std::sync::LazyLock;

use tz::{DateTime, LocalTimeType, TimeZone, TimeZoneRef};

use crate::primitive::primitives;
use crate::raise::{Fault, Raise, Result};
use crate::value::Value;

/// As in the C library, a zone that cannot be read is UTC.
static LOCAL: LazyLock<Option<TimeZone>> = LazyLock::new(|| match std::env::var("TZ") {
    Ok(name) => TimeZone::from_posix_tz(&name).ok(),
    Err(_) => TimeZone::local().ok(),
});

fn zone(local: bool) -> TimeZoneRef<'static> {
    local.then(|| LOCAL.as_ref()).flatten().map_or(TimeZoneRef::utc(), TimeZone::as_ref)
}

fn name(kind: &LocalTimeType) -> &str {
    Some(kind.time_zone_designation()).filter(|name| !name.is_empty()).unwrap_or("UTC")
}

fn narrowed<T: TryFrom<i64>>(number: &Value) -> Option<T> {
    number.as_small()?.try_into().ok()
}

primitives!(
    /// A list of the fields of a `date*`.
    #[scheme("#%seconds->date", Pure)]
    fn seconds_to_date(seconds: &Value, nanoseconds: usize, local: bool) -> Result {
        let time = seconds.as_small().and_then(|it| DateTime::from_timespec(it, 0, zone(local)).ok());
        let time = time.ok_or_else(|| {
            Raise::fault(Fault::Fail, format_args!("integer is out-of-range\n  integer: {seconds}"))
        })?;
        let small =
            [time.second(), time.minute(), time.hour(), time.month_day(), time.month()].map(i64::from);
        let numbers =
            small.into_iter().chain([time.year().into(), time.week_day().into(), time.year_day().into()]);
        let kind = time.local_time_type();
        let offset = i64::from(kind.ut_offset());
        let others = [kind.is_dst().into(), offset.into(), nanoseconds.into(), name(kind).into()];
        Ok(Value::list(numbers.map(Value::from).chain(others)))
    }

    /// The seconds from the start of 1970 to the first moment that has this date and time.
    #[scheme("#%find-seconds", Pure)]
    fn find_seconds(
        second: &Value,
        minute: &Value,
        hour: &Value,
        day: &Value,
        month: &Value,
        year: &Value,
        local: bool,
    ) -> Result {
        let find = || {
            let [month, day, hour, minute, second] = [month, day, hour, minute, second].map(narrowed);
            let found =
                DateTime::find(narrowed(year)?, month?, day?, hour?, minute?, second?, 0, zone(local));
            // An hour that the clocks skip is given as the moment when they do.
            found.ok()?.earliest().filter(|time| Some(time.hour()) == hour && Some(time.minute()) == minute)
        };
        find().map(|time| time.unix_time().into()).ok_or_else(|| {
            let wanted = format_args!("({second} {minute} {hour} {day} {month} {year})");
            Raise::fault(Fault::Fail, format_args!("non-existent date\n  wanted: {wanted}"))
        })
    }
);
