//! What `rksc` and the worker agree on: requests and outcomes, a line each, and where an entry is.

/// The function that an entry's library exports. Its type is `fn() -> Result<()>`.
pub const ENTRY_POINT: &str = "rksc_entry";

/// How a request to the worker ended.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Outcome {
    /// It ran to its end.
    Done,
    /// It raised an error, which has been reported. What it had changed by then stays changed.
    Failed,
    /// It was stopped, and everything is as it was before it.
    Undone,
    /// It called `exit`, with this status.
    Exit(u8),
}

/// What the worker is asked to do.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Request {
    /// Run the entry with this number.
    Run(usize),
    /// Print so many more rows of the last ranking.
    More(usize),
    /// Explain so many rows of the last ranking, or all that have been printed.
    Why(Option<usize>),
}

impl Outcome {
    /// Its form on the wire.
    pub fn line(self) -> String {
        match self {
            Self::Done => "done\n".to_owned(),
            Self::Failed => "failed\n".to_owned(),
            Self::Undone => "undone\n".to_owned(),
            Self::Exit(status) => format!("{status}\n"),
        }
    }

    /// The outcome that a line stands for. An empty one only shows that the worker is busy.
    pub fn parse(line: &str) -> Option<Self> {
        match line {
            "done" => Some(Self::Done),
            "failed" => Some(Self::Failed),
            "undone" => Some(Self::Undone),
            status => status.parse().ok().map(Self::Exit),
        }
    }
}

impl Request {
    /// Its form on the wire.
    pub fn line(self) -> String {
        match self {
            Self::Run(number) => format!("run {number}\n"),
            Self::More(count) => format!("more {count}\n"),
            Self::Why(Some(count)) => format!("why {count}\n"),
            Self::Why(None) => "why all\n".to_owned(),
        }
    }

    /// The request that a line stands for.
    pub fn parse(line: &str) -> Option<Self> {
        let (verb, number) = line.split_once(' ')?;
        match (verb, number.parse().ok()) {
            ("run", number) => number.map(Self::Run),
            ("more", count) => count.map(Self::More),
            ("why", count) => Some(Self::Why(count)),
            _ => None,
        }
    }
}

/// The name of the file that holds the entry with this number.
pub fn file_name(number: usize) -> String {
    format!("entry-{number}{}", std::env::consts::DLL_SUFFIX)
}
