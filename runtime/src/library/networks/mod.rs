//! Bayesian networks that are read from files: what a model can ask of one.

mod bif;
mod node;
mod scanner;
mod uai;

use std::fmt;

use rustc_hash::FxHashMap;

use super::document::Document;
use super::ports::InputPort;
use crate::primitive::{arguments, primitives};
use crate::raise::{Fault, Raise, Result};
use crate::value::{List, Opaque, Value};
use node::Node;
use scanner::Scanner;

/// A network without cycles, in which every variable has a whole table.
struct Network {
    nodes: Vec<Node>,
    /// For each node, the lists of its states and of its parents' names.
    lists: Vec<[Value; 2]>,
    /// The position of each node, by the bits of its name, which is a symbol or a small integer.
    positions: FxHashMap<usize, usize>,
    variables: Value,
    findings: Value,
}

impl Network {
    /// The nodes after the first `variables` are observed in their first state.
    fn of(document: &Document, nodes: Vec<Node>, variables: usize) -> Result<Self> {
        if let Some(node) = node::on_a_cycle(&nodes) {
            return Err(document.error(node.offset, format_args!("`{}` depends on itself", node.name)));
        }
        let parents =
            |node: &Node| Value::list(node.parents.iter().map(|&parent| nodes[parent].name.clone()));
        let finding = |node: &Node| Value::cons(node.name.clone(), node.states[0].clone());
        Ok(Self {
            lists: nodes
                .iter()
                .map(|node| [Value::list(node.states.iter().cloned()), parents(node)])
                .collect(),
            positions: nodes.iter().map(|node| node.name.bits()).zip(0..).collect(),
            variables: Value::list(nodes[..variables].iter().map(|node| node.name.clone())),
            findings: Value::list(nodes[variables..].iter().map(finding)),
            nodes,
        })
    }

    fn position(&self, variable: &Value) -> Result<usize> {
        self.positions.get(&variable.bits()).copied().ok_or_else(|| {
            Raise::fault(Fault::Contract, format_args!("the network has no variable {}", variable.brief()))
        })
    }
}

impl Opaque for Network {
    fn describe(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("#<network>")
    }
}

arguments! {
    &'a Network: "network?" => |value| value.as_opaque();
}

primitives!(
    /// The network that is left in `port`.
    #[scheme("#%read-network", Impure)]
    fn read_network(port: &InputPort) -> Result {
        let document = Document::read(port)?;
        let (variables, nodes) = match uai::read(Scanner::new(&document))? {
            Some(read) => read,
            None => bif::read(Scanner::new(&document)).map(|nodes| (nodes.len(), nodes))?,
        };
        Network::of(&document, nodes, variables).map(Value::opaque)
    }

    /// Whether `value` is what `read-network` returns.
    #[scheme("network?", Pure)]
    fn is_network(value: &Value) -> bool {
        value.as_opaque::<Network>().is_some()
    }

    /// A list of the variables, in the order of the file.
    #[scheme("network-variables", Pure)]
    fn network_variables(network: &Network) -> Value {
        network.variables.clone()
    }

    /// A list of the states of `variable`.
    #[scheme("network-states", Pure)]
    fn network_states(network: &Network, variable: &Value) -> Result {
        Ok(network.lists[network.position(variable)?][0].clone())
    }

    /// A list of the variables on which `variable` depends.
    #[scheme("network-parents", Pure)]
    fn network_parents(network: &Network, variable: &Value) -> Result {
        Ok(network.lists[network.position(variable)?][1].clone())
    }

    /// A list of the probability of each state of `variable`, `given` a list of the states of its parents.
    #[scheme("network-probabilities", Pure)]
    fn network_probabilities(network: &Network, variable: &Value, given: List) -> Result {
        let node = &network.nodes[network.position(variable)?];
        let mut states = given.into_iter();
        let row = node.parents.iter().try_fold(0, |row, &parent| {
            let (state, known) = (states.next()?, &network.nodes[parent].states);
            Some(row * known.len() + known.iter().position(|known| known.is(state))?)
        });
        let row = row.filter(|_| states.next().is_none()).map(|row| node.rows[row].clone());
        row.ok_or_else(|| Raise::contract(&format!("a state for each parent of `{variable}`"), given.value))
    }

    /// A list of each `(variable . state)` that must be observed. Only a Markov network has any: each
    /// of its factors is a further variable, which is `#t` in proportion to the factor.
    #[scheme("network-findings", Pure)]
    fn network_findings(network: &Network) -> Value {
        network.findings.clone()
    }
);
