//! The approximate questions, and what the prelude asks of a sampler. The prelude checks the options.

use crate::graph::plan::{Concern, Demand};
use crate::number::to_f64;
use crate::primitive::primitives;
use crate::raise::Result;
use crate::sampling::{self, Effort, Request};
use crate::search::Shared;
use crate::value::{List, Value};

primitives!(
    /// A list of independent draws.
    #[scheme("#%sample", Impure)]
    fn sample(count: usize, ranking: &Value, seed: usize) -> Result {
        sampling::sample(count, ranking, seed as u64).map(Value::list)
    }

    /// A pair of the words that say how far to trust the shares, and the shares.
    #[scheme("#%mcmc", Impure)]
    fn mcmc(ranking: &Value, steps: usize, chains: usize, seed: usize, proposer: &Value) -> Result {
        let estimate = sampling::mcmc(ranking, &effort(steps, chains, seed, proposer))?;
        Ok(Value::cons(estimate.to_string().into(), rows(estimate.shares)))
    }

    /// The same, from a particle filter.
    #[scheme("#%particle-filter", Impure)]
    fn particle_filter(
        step: &Value,
        initial: &Value,
        elements: List,
        particles: usize,
        seed: usize,
    ) -> Result {
        let elements: Vec<_> = elements.into_iter().cloned().collect();
        let filtered = sampling::particle_filter(step, initial, &elements, particles, seed as u64)?;
        Ok(Value::cons(filtered.to_string().into(), rows(filtered.shares)))
    }

    /// A pair of the best value that was seen and its rank.
    #[scheme("#%best-seen", Impure)]
    fn best_seen(
        ranking: &Value,
        steps: usize,
        chains: usize,
        seed: usize,
        proposer: &Value,
        heat: &Value,
    ) -> Result {
        let (value, rank) =
            sampling::best_seen(ranking, &effort(steps, chains, seed, proposer), to_f64(heat))?;
        Ok(Value::cons(value, rank.into()))
    }

    /// A hash of the parts of a ranking's variables that decide its ranks.
    #[scheme("#%outlook-code", Pure)]
    fn outlook_code(ranking: Shared) -> Result<usize> {
        let code = ranking.bare_code()?;
        Ok(code.plan(Demand::of_question()).hash(Concern::Inspected, (code.fields(), &Value::VOID)) as usize)
    }

    /// Whether two rankings have the same code, and agree on those parts.
    #[scheme("#%same-outlook?", Pure)]
    fn is_same_outlook(this: Shared, that: Shared) -> Result<bool> {
        let (this, that) = (this.bare_code()?, that.bare_code()?);
        let (plan, value) = (this.plan(Demand::of_question()), Value::VOID);
        Ok(std::ptr::eq(*this, *that)
            && plan.same(Concern::Inspected, (this.fields(), &value), (that.fields(), &value)))
    }

    /// Options for `either-of`, of which a sampler gives `#t`, and no other evaluator does.
    #[scheme("#%is-sampled", Pure)]
    fn is_sampled() -> Value {
        options(Request::IsSampled)
    }

    /// Options of which a sampler gives one object of some pools.
    #[scheme("#%sampled-one-of", Pure)]
    fn sampled_one_of(pools: &Value) -> Value {
        options(Request::OneOf(pools.clone()))
    }

    /// Options of which a sampler gives the list of the objects of a pool.
    #[scheme("#%sampled-all-of", Pure)]
    fn sampled_all_of(pool: &Value) -> Value {
        options(Request::AllOf(pool.clone()))
    }

    /// Options of which a proposer gets a new object.
    #[scheme("#%unmet", Pure)]
    fn unmet(like: &Value) -> Value {
        options(Request::Unmet(like.clone()))
    }

    /// Options of which a proposer gets the arguments that give the same value.
    #[scheme("#%arguments-alike", Pure)]
    fn arguments_alike(call: &Value) -> Value {
        options(Request::Alike(call.clone()))
    }
);

fn effort(steps: usize, chains: usize, seed: usize, proposer: &Value) -> Effort {
    let proposer = Some(proposer.clone()).filter(Value::is_true);
    Effort { steps: steps as u64, chains, seed: seed as u64, proposer }
}

fn rows(shares: Vec<(Value, f64)>) -> Value {
    Value::list(shares.into_iter().map(|(value, share)| Value::cons(value, share.into())))
}

fn options(request: Request) -> Value {
    Value::list([Value::opaque(request)])
}
