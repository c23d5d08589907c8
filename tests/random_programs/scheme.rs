//! Just enough plain Scheme to run the generated programs. A ranked form evaluates to itself, unsearched.

use crate::formulas::Ranking;
use crate::primitives;
use crate::value::Value::{self, Bool, Closure, Int, Null};
use crate::value::{Env, Unique, read};

/// A value, or else what was raised. An escape is a raise too.
pub type Outcome<T = Value> = Result<T, Value>;

/// What is raised for any `exn:fail`, and what the programs print for one.
pub fn failed() -> Value {
    Value::symbol("failed")
}

pub fn eval(form: &Value, env: &Env) -> Outcome {
    let items = form.items();
    let Some((head, operands)) = items.split_first() else {
        // A name that is not bound stands for the primitive.
        return Ok(env.find(form).map_or_else(|| form.clone(), |value| value.borrow().clone()));
    };
    let value = |form| eval(form, env);
    let assign = |name, value| env.find(name).expect("it is defined").replace(value);
    Ok(match (head.name(), operands) {
        ("quote", [datum]) => datum.clone(),
        ("lambda", _) => Closure(Unique::new((Value::list(operands.to_vec()), env.clone()))),
        ("if", [test, then, otherwise]) => value(if is_true(value(test)?)? { then } else { otherwise })?,
        ("when", [test, then]) => value(if is_true(value(test)?)? { then } else { &Null })?,
        ("and", [a, b]) => value(if is_true(value(a)?)? { b } else { &Bool(false) })?,
        ("or", [a, b]) => value(if is_true(value(a)?)? { &Bool(true) } else { b })?,
        ("begin", body) => sequence(body, env)?,
        ("set!", [name, source]) => assign(name, value(source)?),
        ("define" | "define/tabled" | "define-random", _) => {
            let (name, source) = definition(form).expect("it is a definition");
            env.find(&name).expect("it is declared").replace(eval(&source, env)?)
        }
        // Multiple values are a list.
        ("let", [Null, split, body]) if split.items()[0].name() == "define-values" => {
            let split = split.items();
            eval(body, &bound(&split[1], &eval(&split[2], env)?.items(), env))?
        }
        ("let", [Null, split, body]) if split.items()[0].name() == "match-define" => {
            let split = split.items();
            eval(body, &env.matching(&split[1], &eval(&split[2], env)?).expect("the value fits"))?
        }
        ("let", [Null, body @ ..]) => sequence(body, &declare(body, env))?,
        // No two variables have one name, so `let` may be `let*`.
        ("let" | "let*", [bindings, body]) => {
            let bind =
                |env: Env, binding: Vec<_>| Outcome::Ok(env.with(&binding[0], eval(&binding[1], &env)?));
            eval(body, &bindings.items().iter().map(Value::items).try_fold(env.clone(), bind)?)?
        }
        ("cond", [clause, later @ ..]) => {
            let clause = clause.items();
            let later = Value::form("cond", later.to_vec());
            eval(if is_true(eval(&clause[0], env)?)? { &clause[1] } else { &later }, env)?
        }
        ("case", [subject, clause, otherwise]) => {
            let is_listed = clause.items()[0].items().contains(&value(subject)?);
            eval(&if is_listed { clause } else { otherwise }.items()[1], env)?
        }
        ("match", [subject, clause]) => {
            let clause = clause.items();
            eval(&clause[1], &env.matching(&clause[0], &value(subject)?).expect("the value fits"))?
        }
        ("with-handlers", [clauses, body]) => {
            value(body).or_else(|raised| apply(&eval(&clauses.items()[0].items()[1], env)?, &[raised]))?
        }
        ("for/list", [clauses, body]) => eval(&over("map", clauses, None, body), env)?,
        ("for/sum", [clauses, body]) => {
            apply(&Value::symbol("+"), &eval(&over("map", clauses, None, body), env)?.items())?
        }
        ("for/fold", [start, clauses, body]) => eval(&over("foldl", clauses, Some(start), body), env)?,
        (wrapper @ ("mem" | "cyclic"), [procedure]) => {
            let env = env.with(&Value::symbol("f"), value(procedure)?);
            eval(&read(&format!("(lambda arguments (call-{wrapper} f arguments))"))[0], &env)?
        }
        _ => match Ranking::of(&items, env)? {
            Some(ranking) => Value::Ranking(Unique::new(ranking)),
            None => apply(&value(head)?, &operands.iter().map(value).collect::<Outcome<Vec<_>>>()?)?,
        },
    })
}

pub fn apply(procedure: &Value, arguments: &[Value]) -> Outcome {
    let Closure(closure) = procedure else { return primitives::call(procedure.name(), arguments) };
    let code = closure.0.items();
    sequence(&code[1..], &bound(&code[0], arguments, &closure.1))
}

/// Whether the value passes the test.
pub fn holds(test: &Value, value: &Value) -> Outcome<bool> {
    is_true(apply(test, std::slice::from_ref(value))?)
}

/// A ranking is neither true nor false.
pub fn is_true(value: Value) -> Outcome<bool> {
    if let Value::Ranking(_) = value { Err(failed()) } else { Ok(value != Bool(false)) }
}

/// The environment with a variable for each definition among `forms`, so that these can use each other.
pub fn declare(forms: &[Value], env: &Env) -> Env {
    forms.iter().filter_map(definition).fold(env.clone(), |env, (name, _)| env.with(&name, Null))
}

fn sequence(forms: &[Value], env: &Env) -> Outcome {
    forms.iter().try_fold(Null, |_, form| eval(form, env))
}

fn bound(parameters: &Value, arguments: &[Value], env: &Env) -> Env {
    if let Value::Symbol(_) = parameters {
        return env.with(parameters, Value::list(arguments.to_vec()));
    }
    parameters
        .items()
        .iter()
        .zip(arguments)
        .fold(env.clone(), |env, (name, value)| env.with(name, value.clone()))
}

/// A `for` loop over one list, with one accumulator or none, as a call of `function`.
fn over(function: &str, clauses: &Value, start: Option<&Value>, body: &Value) -> Value {
    let clauses: Vec<_> = [clauses].into_iter().chain(start).map(|list| list.items()[0].items()).collect();
    let step =
        Value::form("lambda", [Value::list(clauses.iter().map(|clause| clause[0].clone())), body.clone()]);
    Value::form(function, [step].into_iter().chain(clauses.iter().rev().map(|clause| clause[1].clone())))
}

/// The name that `form` defines, and the expression for its value. A name shows if it is in a cycle.
fn definition(form: &Value) -> Option<(Value, Value)> {
    let [keyword, target, body @ ..] = &form.items()[..] else { return None };
    let lambda =
        |parameters: &Value| Value::form("lambda", [std::slice::from_ref(parameters), body].concat());
    let is_cyclic = |name: &Value| name.name().starts_with("cycle");
    let (name, source) = match (keyword.name(), target.halves()) {
        ("define", None) if is_cyclic(target) => {
            (target, Value::list([Value::form("cyclic", [lambda(&Null)]), Int(0)]))
        }
        ("define", None) => (target, body[0].clone()),
        ("define" | "define/tabled", Some((name, parameters))) if is_cyclic(name) => {
            (name, Value::form("cyclic", [lambda(parameters)]))
        }
        ("define" | "define/tabled", Some((name, parameters))) => (name, lambda(parameters)),
        ("define-random", Some((name, parameters))) => (name, Value::form("mem", [lambda(parameters)])),
        _ => return None,
    };
    Some((name.clone(), source))
}
