//! Just enough plain Scheme to run the generated programs. A ranked form evaluates to itself, unsearched.

use std::cell::RefCell;
use std::cmp::Ordering;
use std::fmt;
use std::rc::Rc;

use crate::formulas;

/// Data, and code too.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Value {
    Null,
    Bool(bool),
    Int(i64),
    Symbol(Rc<str>),
    Pair(Rc<(Value, Value)>),
    Rec(Rc<(Value, Value)>),
    /// Its content is the variable `()`.
    Box(Env),
    /// A list of its parameters and its body.
    Closure(Rc<Value>, Env),
    /// A ranked form, with the variables that it sees.
    Ranking(Rc<Value>, Env),
}

use Value::{Bool, Closure, Int, Null, Pair, Ranking, Rec, Symbol};

/// Variables, innermost first. Two environments are equal only if they are one.
#[derive(Clone, Default)]
pub struct Env(Option<Rc<(Value, RefCell<Value>, Env)>>);

impl Env {
    pub fn with(&self, name: &Value, value: Value) -> Self {
        Self(Some(Rc::new((name.clone(), value.into(), self.clone()))))
    }

    fn find(&self, wanted: &Value) -> Option<&RefCell<Value>> {
        let (name, value, outer) = &**self.0.as_ref()?;
        if name == wanted { Some(value) } else { outer.find(wanted) }
    }

    fn assign(&self, name: &Value, value: Value) -> Value {
        self.find(name).expect("it is defined").replace(value)
    }

    /// With the variables of a `match` pattern bound, if the value fits it.
    pub fn matching(&self, pattern: &Value, value: &Value) -> Option<Self> {
        match (&pattern.items()[..], value) {
            ([], _) => Some(self.with(pattern, value.clone())),
            ([_, first, second], Pair(parts) | Rec(parts)) => {
                self.matching(first, &parts.0)?.matching(second, &parts.1)
            }
            _ => None,
        }
    }
}

impl Ord for Env {
    fn cmp(&self, other: &Self) -> Ordering {
        self.0.as_ref().map(Rc::as_ptr).cmp(&other.0.as_ref().map(Rc::as_ptr))
    }
}

impl PartialOrd for Env {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Env {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Env {}

impl Value {
    pub fn symbol(name: &str) -> Self {
        Symbol(name.into())
    }

    pub fn cons(car: Self, cdr: Self) -> Self {
        Pair(Rc::new((car, cdr)))
    }

    pub fn list(items: impl IntoIterator<Item = Self, IntoIter: DoubleEndedIterator>) -> Self {
        items.into_iter().rfold(Null, |rest, item| Self::cons(item, rest))
    }

    /// The elements of a list. Any other value has none.
    pub fn items(&self) -> Vec<Self> {
        let pairs = std::iter::successors(self.halves(), |(_, rest)| rest.halves());
        pairs.map(|(item, _)| item.clone()).collect()
    }

    fn halves(&self) -> Option<&(Self, Self)> {
        if let Pair(halves) = self { Some(halves) } else { None }
    }

    /// The name of a symbol. Any other value's is empty.
    pub fn name(&self) -> &str {
        if let Symbol(name) = self { name } else { "" }
    }

    pub fn int(&self) -> i64 {
        if let Int(number) = self { *number } else { panic!("the grammar made {self} for a number") }
    }

    pub fn is_true(&self) -> bool {
        *self != Bool(false)
    }
}

/// As `write` has it.
impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Bool(truth) => f.write_str(if *truth { "#t" } else { "#f" }),
            Int(number) => write!(f, "{number}"),
            Symbol(name) => f.write_str(name),
            Null | Pair(_) => {
                write!(f, "({})", self.items().iter().map(Self::to_string).collect::<Vec<_>>().join(" "))
            }
            Rec(fields) => write!(f, "#(struct:rec {} {})", fields.0, fields.1),
            Self::Box(_) | Closure(..) | Ranking(..) => f.write_str("#<opaque>"),
        }
    }
}

/// The forms of a text.
pub fn read(text: &str) -> Vec<Value> {
    fn forms<'a>(tokens: &mut impl Iterator<Item = &'a str>) -> Vec<Value> {
        std::iter::from_fn(|| form(tokens)).collect()
    }
    fn form<'a>(tokens: &mut impl Iterator<Item = &'a str>) -> Option<Value> {
        Some(match tokens.next()? {
            ")" => return None,
            "(" => Value::list(forms(tokens)),
            "'" => Value::list([Value::symbol("quote"), form(tokens)?]),
            "#t" => Bool(true),
            atom => atom.parse().map_or_else(|_| Value::symbol(atom), Int),
        })
    }
    forms(&mut text.replace(['(', '['], " ( ").replace([')', ']'], " ) ").split_whitespace())
}

/// The environment with a variable for each definition among `forms`, so that these can use each other.
pub fn declare(forms: &[Value], env: &Env) -> Env {
    forms.iter().filter_map(definition).fold(env.clone(), |env, (name, _)| env.with(&name, Null))
}

/// The name that `form` defines, and the expression for its value. A name shows if it is in a cycle.
fn definition(form: &Value) -> Option<(Value, Value)> {
    let [keyword, target, body] = &form.items()[..] else { return None };
    let call = |operator, operand| Value::list([Value::symbol(operator), operand]);
    let lambda =
        |parameters: &Value| Value::list([Value::symbol("lambda"), parameters.clone(), body.clone()]);
    let is_cyclic = |name: &Value| name.name().starts_with("cycle");
    let (name, source) = match (keyword.name(), target.halves()) {
        ("define", None) if is_cyclic(target) => {
            (target, Value::list([call("cyclic", lambda(&Null)), Int(0)]))
        }
        ("define", None) => (target, body.clone()),
        ("define", Some((name, parameters))) if is_cyclic(name) => (name, call("cyclic", lambda(parameters))),
        ("define", Some((name, parameters))) => (name, lambda(parameters)),
        ("define-random", Some((name, parameters))) => (name, call("mem", lambda(parameters))),
        _ => return None,
    };
    Some((name.clone(), source))
}

pub fn eval(form: &Value, env: &Env) -> Value {
    let items = form.items();
    let Some((head, operands)) = items.split_first() else {
        // A name that is not bound stands for the primitive.
        return env.find(form).map_or_else(|| form.clone(), |value| value.borrow().clone());
    };
    let value = |form| eval(form, env);
    match (head.name(), operands) {
        ("quote", [datum]) => datum.clone(),
        ("lambda", _) => Closure(Value::list(operands.to_vec()).into(), env.clone()),
        ("if", [test, then, otherwise]) => value(if value(test).is_true() { then } else { otherwise }),
        ("and", [a, b]) => Bool(value(a).is_true() && value(b).is_true()),
        ("or", [a, b]) => Bool(value(a).is_true() || value(b).is_true()),
        ("set!", [name, source]) => env.assign(name, value(source)),
        ("define" | "define-random", _) => {
            let (name, source) = definition(form).expect("it is a definition");
            env.assign(&name, eval(&source, env))
        }
        // Multiple values are a list.
        ("let", [Null, split, body])
            if matches!(split.items()[0].name(), "define-values" | "match-define") =>
        {
            let [keyword, names, source] = &split.items()[..] else { panic!("the grammar made {split}") };
            let env = if keyword.name() == "match-define" {
                env.matching(names, &eval(source, env)).expect("the value fits")
            } else {
                let parts = names.items().into_iter().zip(eval(source, env).items());
                parts.fold(env.clone(), |env, (name, part)| env.with(&name, part))
            };
            eval(body, &env)
        }
        ("let", [Null, body @ ..]) => {
            let env = declare(body, env);
            body.iter().fold(Null, |_, form| eval(form, &env))
        }
        // The grammar's `let` has one binding.
        ("let" | "let*", [bindings, body]) => {
            let bind = |env: Env, binding: Vec<_>| env.with(&binding[0], eval(&binding[1], &env));
            eval(body, &bindings.items().iter().map(Value::items).fold(env.clone(), bind))
        }
        ("cond", clauses) => {
            let chosen = clauses.iter().map(Value::items).find(|clause| eval(&clause[0], env).is_true());
            eval(&chosen.expect("the last clause is `else`")[1], env)
        }
        ("match", [subject, clause]) => {
            let clause = clause.items();
            eval(&clause[1], &env.matching(&clause[0], &value(subject)).expect("the value fits"))
        }
        (wrapper @ ("mem" | "cyclic"), [procedure]) => {
            let env = env.with(&Value::symbol("f"), value(procedure));
            eval(&read(&format!("(lambda (x) (call-{wrapper} f x))"))[0], &env)
        }
        (name, _) if formulas::FORMS.contains(&name) => Ranking(form.clone().into(), env.clone()),
        _ => apply(&value(head), &operands.iter().map(value).collect::<Vec<_>>()),
    }
}

pub fn apply(procedure: &Value, arguments: &[Value]) -> Value {
    if let Closure(code, env) = procedure {
        let code = code.items();
        let bind = |env: Env, (name, value): (&Value, &Value)| env.with(name, value.clone());
        return eval(&code[1], &code[0].items().iter().zip(arguments).fold(env.clone(), bind));
    }
    match (procedure.name(), arguments) {
        ("+", _) => Int(arguments.iter().map(Value::int).sum()),
        ("-", [Int(a), Int(b)]) => Int(a - b),
        ("min", [Int(a), Int(b)]) => Int(*a.min(b)),
        ("modulo", [Int(a), Int(b)]) => Int(a.rem_euclid(*b)),
        ("quotient", [Int(a), Int(b)]) => Int(a / b),
        ("<", [Int(a), Int(b)]) => Bool(a < b),
        ("even?", [Int(a)]) => Bool(a % 2 == 0),
        ("=" | "equal?", [a, b]) => Bool(a == b),
        ("not", [a]) => Bool(!a.is_true()),
        ("null?", [a]) => Bool(*a == Null),
        ("cons", [a, b]) => Value::cons(a.clone(), b.clone()),
        ("rec", [a, b]) => Rec(Rc::new((a.clone(), b.clone()))),
        ("car", [Pair(parts)]) | ("rec-at", [Rec(parts)]) => parts.0.clone(),
        ("cdr", [Pair(parts)]) | ("rec-log", [Rec(parts)]) => parts.1.clone(),
        ("list" | "values", _) => Value::list(arguments.to_vec()),
        ("length", [list]) => Int(list.items().len() as i64),
        ("last", [list]) => list.items().pop().expect("a list is never empty"),
        ("reverse", [list]) => Value::list(list.items().into_iter().rev()),
        ("append", [a, b]) => Value::list([a.items(), b.items()].concat()),
        ("apply", [procedure, list]) => apply(procedure, &list.items()),
        ("box", [content]) => Value::Box(Env::default().with(&Null, content.clone())),
        ("unbox", [Value::Box(cell)]) => eval(&Null, cell),
        ("set-box!", [Value::Box(cell), content]) => cell.assign(&Null, content.clone()),
        _ => panic!("the grammar made the call ({procedure} . {})", Value::list(arguments.to_vec())),
    }
}
