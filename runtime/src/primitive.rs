//! Declaring a primitive once: its names, parameters, effect, documentation and body.
//!
//! ```text
//! primitives!(
//!     /// The first `count` elements of `list`.
//!     #[scheme("take", Pure, Spine Atom)]
//!     fn take(list: &Value, count: usize) -> Result { … }
//! );
//! ```
//!
//! This defines `pub fn take(arguments: &[&Value]) -> Result`, which generated code calls, and an
//! entry in the module's `PRIMITIVES`, which the compiler and the manual read. The types of the
//! parameters give the arity and check the arguments. After the effect may come how far
//! it [looks](Look) into each argument. A name that starts with `#%` is for the
//! prelude and the compiler alone.

use crate::graph::Rank;
use crate::procedure::{self, Arity};
use crate::raise::{Raise, Result};
use crate::symbolic::Look;
use crate::value::{List, Pair, Store, Str, Symbol, Table, Value, Vector};

/// The declaration of a primitive.
#[derive(Debug)]
pub struct Primitive {
    /// Its name, then any aliases.
    pub names: &'static [&'static str],
    /// Its parameters, with their names in Rust's spelling.
    pub parameters: &'static [(&'static str, Role)],
    /// What it does besides returning a result.
    pub effect: Effect,
    /// How far it looks into each argument, if that is declared. The last stands for the rest.
    pub looks: &'static [Look],
    /// What is known of its result.
    pub gives: Gives,
    /// Whether it ends in a tail call.
    pub tail_calls: bool,
    /// What it is for.
    pub documentation: &'static str,
    /// The path of the Rust module that defines it.
    pub module: &'static str,
    /// The name of its Rust function.
    pub function: &'static str,
}

impl Primitive {
    /// Its first name.
    pub const fn name(&self) -> &'static str {
        self.names[0]
    }

    /// How far it looks into the argument at `position`. Unless it says otherwise, it sees all.
    pub fn look(&self, position: usize) -> Look {
        let is_called = self.parameters.get(position).is_some_and(|(_, role)| role.called);
        let declared = self.looks.get(position).or(self.looks.last()).copied();
        declared.unwrap_or(if is_called { Look::Calls } else { Look::Whole })
    }

    /// How many arguments it takes.
    pub const fn arity(&self) -> Arity {
        arity_of(self.parameters)
    }
}

#[doc(hidden)]
pub const fn arity_of(mut parameters: &[(&str, Role)]) -> Arity {
    let mut arity = Arity::exactly(0);
    while let [(_, role), rest @ ..] = parameters {
        arity = match (role.presence, arity.max) {
            (Presence::Required, _) => Arity::exactly(arity.min + 1),
            (Presence::Optional, Some(max)) => Arity { min: arity.min, max: Some(max + 1) },
            (Presence::Optional | Presence::Rest, _) => Arity::at_least(arity.min),
        };
        parameters = rest;
    }
    arity
}

/// What a primitive does besides returning a result, leaving aside the procedures that it calls.
/// The search merges and tables code on the strength of this, so when in doubt it is `Impure`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Effect {
    /// Nothing. It may read mutable data, and it may raise.
    Pure,
    /// It returns fresh data that the program could change.
    Makes(Store),
    /// It changes data.
    Changes(Store),
    /// It keeps its first argument, a thunk, for a primitive that [`Forces`](Self::Forces) to call.
    Delays,
    /// It may call any thunk that has been given to a primitive that [`Delays`](Self::Delays).
    Forces,
    /// It does input or output, or makes something that has an identity of its own.
    Impure,
}

/// What is known of the result of a primitive, from the type that its body returns.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Gives {
    /// Nothing.
    Anything,
    /// It is void.
    Void,
    /// It is a number, a character or a boolean.
    Scalar,
    /// It is a parameter: a procedure that makes a change if it is given an argument.
    Parameter,
}

/// How a primitive uses one parameter.
#[derive(Clone, Copy, Debug)]
pub struct Role {
    /// How many arguments it stands for.
    pub presence: Presence,
    /// Whether the primitive may call the argument before it returns. It then does not keep it.
    pub called: bool,
}

/// How many arguments a parameter stands for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Presence {
    /// One.
    Required,
    /// None or one.
    Optional,
    /// All that are left.
    Rest,
}

/// A type that one argument can be checked against and read as.
pub trait Argument<'a>: Sized {
    /// The predicate that an error names.
    const EXPECTED: &'static str;
    /// See [`Role::called`].
    const CALLED: bool = false;

    /// The argument, if it fits.
    fn read(value: &'a Value) -> Option<Self>;

    /// The argument, or the error that says it does not fit.
    #[inline]
    fn expect(value: &'a Value) -> Result<Self> {
        Self::read(value).ok_or_else(|| Raise::contract(Self::EXPECTED, value))
    }
}

/// The type of a parameter: an [`Argument`], an `Option` of one, or [`Rest`].
pub trait Parameter<'a>: Sized {
    /// How the primitive uses it.
    const ROLE: Role;

    /// Takes its share of the arguments, whose number has been checked.
    fn take(arguments: &mut &'a [&'a Value]) -> Result<Self>;
}

/// The arguments that are left.
pub type Rest<'a> = &'a [&'a Value];

impl<'a, T: Argument<'a>> Parameter<'a> for T {
    const ROLE: Role = Role { presence: Presence::Required, called: T::CALLED };

    #[inline]
    fn take(arguments: &mut Rest<'a>) -> Result<Self> {
        T::expect(arguments.split_off_first().expect("the arity has been checked"))
    }
}

impl<'a, T: Argument<'a>> Parameter<'a> for Option<T> {
    const ROLE: Role = Role { presence: Presence::Optional, called: T::CALLED };

    #[inline]
    fn take(arguments: &mut Rest<'a>) -> Result<Self> {
        arguments.split_off_first().map(|argument| T::expect(argument)).transpose()
    }
}

impl<'a> Parameter<'a> for Rest<'a> {
    const ROLE: Role = Role { presence: Presence::Rest, called: false };

    #[inline]
    fn take(arguments: &mut Rest<'a>) -> Result<Self> {
        Ok(std::mem::take(arguments))
    }
}

/// Implements [`Argument`]: `type: "predicate?" => |value| the Option;`.
macro_rules! arguments {
    ($($type:ty: $expected:literal => |$value:ident| $read:expr;)*) => {$(
        impl<'a> $crate::primitive::Argument<'a> for $type {
            const EXPECTED: &'static str = $expected;

            #[inline]
            fn read($value: &'a $crate::value::Value) -> Option<Self> {
                $read
            }
        }
    )*};
}
pub(crate) use arguments;

arguments! {
    &'a Value: "any/c" => |value| Some(value);
    bool: "any/c" => |value| Some(value.is_true());
    usize: "exact-nonnegative-integer?" => |value| value.as_small()?.try_into().ok();
    char: "char?" => |value| value.as_char();
    &'a Pair: "pair?" => |value| value.as_pair();
    List<'a>: "list?" => |value| value.as_list();
    &'a Str: "string?" => |value| value.get();
    String: "string?" => |value| value.get().map(Str::text);
    &'a Symbol: "symbol?" => |value| value.get();
    &'a Vector: "vector?" => |value| value.get();
}

/// A procedure that a primitive calls before it returns, and does not keep.
#[derive(Clone, Copy)]
pub struct Procedure<'a>(pub &'a Value);

impl Procedure<'_> {
    /// Calls it.
    #[inline]
    pub fn call(self, arguments: &[&Value]) -> Result {
        procedure::call(self.0, arguments)
    }

    /// Calls it as the last thing that the primitive does.
    pub fn tail_call(self, arguments: &[&Value]) -> Tail {
        Tail(procedure::tail_call(self.0, arguments))
    }
}

impl<'a> Argument<'a> for Procedure<'a> {
    const EXPECTED: &'static str = "procedure?";
    const CALLED: bool = true;

    #[inline]
    fn read(value: &'a Value) -> Option<Self> {
        value.as_procedure().map(|_| Self(value))
    }
}

/// The result of a primitive that may end in a tail call.
pub struct Tail(pub Result);

/// A number or a boolean that is already a value.
pub struct Scalar(pub Value);

impl From<Scalar> for Value {
    #[inline]
    fn from(scalar: Scalar) -> Self {
        scalar.0
    }
}

/// A type that the body of a primitive can return.
pub trait Returned {
    /// See [`Primitive::gives`].
    const GIVES: Gives = Gives::Anything;
    /// See [`Primitive::tail_calls`].
    const TAIL_CALLS: bool = false;

    /// The result as Scheme sees it.
    fn into_result(self) -> Result;
}

/// Implements [`Returned`] for types that convert to a value.
macro_rules! returned {
    ($($gives:ident: $($type:ty),*;)*) => {$($(
        impl Returned for $type {
            const GIVES: Gives = Gives::$gives;

            #[inline]
            fn into_result(self) -> Result {
                Ok(self.into())
            }
        }
    )*)*};
}

returned! {
    Void: ();
    Anything: Value, String, Table;
    Scalar: Scalar, bool, char, usize, u64, i64, f64, Rank;
}

/// A position, or `#f`.
impl Returned for Option<usize> {
    const GIVES: Gives = Gives::Scalar;

    #[inline]
    fn into_result(self) -> Result {
        Ok(self.map_or(Value::FALSE, Value::from))
    }
}

impl<T: Returned> Returned for Result<T> {
    const GIVES: Gives = T::GIVES;
    const TAIL_CALLS: bool = T::TAIL_CALLS;

    #[inline]
    fn into_result(self) -> Result {
        self?.into_result()
    }
}

impl Returned for Tail {
    const TAIL_CALLS: bool = true;

    fn into_result(self) -> Result {
        self.0
    }
}

/// Declares the primitives of a module. `#[inline]` may follow `#[scheme(…)]`.
macro_rules! primitives {
    ($(
        $(#[doc = $doc:literal])+
        #[scheme($name:literal $(| $alias:literal)*, $effect:ident $(($store:ident))? $(, $($look:ident)+)?)]
        $(#[$attribute:meta])*
        fn $function:ident($($parameter:ident: $type:ty),* $(,)?) $(-> $returned:ty)? $body:block
    )*) => {
        /// The declarations of this module's primitives.
        pub(crate) static PRIMITIVES: &[$crate::primitive::Primitive] = &[$($crate::primitive::Primitive {
            names: &[$name $(, $alias)*],
            parameters: $crate::primitive::primitives!(@parameters $($parameter: $type),*),
            effect: $crate::primitive::Effect::$effect $(($crate::value::Store::$store))?,
            looks: &[$($($crate::symbolic::Look::$look),+)?],
            gives: <$crate::primitive::primitives!(@type $($returned)?) as $crate::primitive::Returned>::GIVES,
            tail_calls: false $(|| <$returned as $crate::primitive::Returned>::TAIL_CALLS)?,
            documentation: concat!($($doc, "\n"),+),
            module: module_path!(),
            function: stringify!($function),
        }),*];

        $(
            $(#[doc = $doc])+
            $(#[$attribute])*
            pub fn $function(arguments: &[&$crate::value::Value]) -> $crate::raise::Result {
                #[inline]
                fn body($($parameter: $type),*) $(-> $returned)? $body

                const ARITY: $crate::procedure::Arity =
                    $crate::primitive::arity_of($crate::primitive::primitives!(@parameters $($parameter: $type),*));
                if !ARITY.includes(arguments.len()) {
                    return Err($crate::raise::Raise::arity($name, &[ARITY], arguments.len()));
                }
                let _rest = &mut &*arguments;
                $(let $parameter = $crate::primitive::Parameter::take(_rest).map_err(|raise| raise.within($name))?;)*
                let result = $crate::primitive::Returned::into_result(body($($parameter),*));
                $crate::primitive::primitives!(@after $effect);
                result.map_err(|raise| raise.within($name))
            }
        )*
    };
    (@parameters $($parameter:ident: $type:ty),*) => {
        &[$((stringify!($parameter), <$type as $crate::primitive::Parameter>::ROLE)),*]
    };
    (@type) => { () };
    (@type $returned:ty) => { $returned };
    (@after Changes) => { $crate::value::note_change() };
    (@after $effect:ident) => {};
}
pub(crate) use primitives;
