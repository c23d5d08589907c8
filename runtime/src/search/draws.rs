//! Drawing from a distribution: its outcomes go on the agenda as they come due.

use super::engine::Work;
use super::{Cont, History, Search};
use crate::collector::holds;
use crate::graph::{Distribution, Outcomes, Rank, Site};
use crate::raise::Result;
use crate::value::{Gc, Value};

/// Up to this many outcomes go on the agenda at once.
const FEW: usize = 4;

/// The outcomes that are still to be given.
pub(super) struct Drawing {
    k: Cont,
    /// The one that is due next, and its cost.
    value: Value,
    cost: Rank,
    rest: Outcomes,
    site: Option<&'static Site>,
}

impl Search {
    /// Gives `k` the outcomes of `distribution` that it can accept.
    pub(super) fn draw(&mut self, k: &Cont, distribution: &Gc<Distribution>, site: Option<&'static Site>) {
        let mut rest = distribution.outcomes_for(&k.0.wanted);
        let Some((value, probability)) = rest.next() else {
            k.0.wanted.whole().and_then(|wanted| wanted.test).inspect(|test| self.rule_out(test));
            return;
        };
        let cost = probability.rank();
        if rest.size_hint().1.is_none_or(|most| most >= FEW) {
            return self.queue(cost, Work::Draw(Box::new(Drawing { k: k.clone(), value, cost, rest, site })));
        }
        for (value, probability) in rest {
            self.queue_arm(probability.rank(), Work::Pass(k.clone(), value), site);
        }
        self.queue_arm(cost, Work::Pass(k.clone(), value), site);
    }

    pub(super) fn draw_next(&mut self, mut drawing: Box<Drawing>) -> Result<()> {
        let (k, cost, site, mut value) = (drawing.k.clone(), drawing.cost, drawing.site, Value::VOID);
        std::mem::swap(&mut value, &mut drawing.value);
        if let Some((next, probability)) = drawing.rest.next() {
            (drawing.value, drawing.cost) = (next, probability.rank().max(cost));
            self.queue(drawing.cost - cost, Work::Draw(drawing));
        }
        if let Some(site) = site.filter(|_| cost != Rank::ZERO) {
            self.here.history = self.here.history.then(&History::exception(site, cost));
        }
        self.pass(&k, value)
    }
}

holds!(Drawing: k, value;);
