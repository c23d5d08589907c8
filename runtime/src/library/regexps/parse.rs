//! Reading Racket's two syntaxes for regular expressions.
//!
//! What comes out is a [`Pattern`] in which no repeated part can be empty, every lookbehind has a
//! greatest length, and every backreference follows the start of its group.

use std::rc::Rc;
use std::str::Chars;

use super::Syntax;
use super::class::{Class, DIGITS, POSIX_CLASSES, SPACE, WORD};

/// Groups may be nested this deep, since every stage recurses into them.
const DEEPEST: usize = 200;
/// As a count or a length: there is no limit.
pub(super) const UNBOUNDED: usize = usize::MAX;

pub(super) type Result<T = ()> = std::result::Result<T, &'static str>;

/// A regular expression as a tree.
pub(super) enum Pattern {
    One(Rc<Class>),
    At(Anchor),
    Sequence(Vec<Pattern>),
    Alternatives(Vec<Pattern>),
    Repeat {
        body: Box<Pattern>,
        least: usize,
        most: usize,
        greedy: bool,
    },
    Group(usize, Box<Pattern>),
    Reference {
        group: usize,
        case_blind: bool,
        length: Length,
    },
    /// `(?>body)`: the first way that `body` matches, and no other.
    Atomic(Box<Pattern>),
    /// A conditional. A lookahead or lookbehind on its own is one that has an arm with no alternatives.
    If(Test, Box<[Pattern; 2]>),
}

#[derive(Clone, Copy)]
pub(super) enum Anchor {
    Start,
    End,
    LineStart,
    LineEnd,
    /// Whether a word starts or ends here.
    Boundary(bool),
}

pub(super) enum Test {
    Matched(usize),
    Ahead(Box<Pattern>),
    Behind(Box<Pattern>),
}

/// Bounds on the number of characters in a match.
#[derive(Clone, Copy)]
pub(super) struct Length {
    pub least: usize,
    pub most: usize,
}

impl Pattern {
    pub const EMPTY: Self = Self::Sequence(Vec::new());
    pub const NOTHING: Self = Self::Alternatives(Vec::new());

    fn one(class: Class) -> Self {
        Self::One(class.into())
    }

    pub fn length(&self) -> Length {
        let either = |arms: &[Self]| {
            arms.iter().map(Self::length).fold(Length { least: UNBOUNDED, most: 0 }, |all, arm| Length {
                least: all.least.min(arm.least),
                most: all.most.max(arm.most),
            })
        };
        match self {
            Self::One(_) => Length { least: 1, most: 1 },
            Self::At(_) => Length { least: 0, most: 0 },
            Self::Sequence(parts) => {
                parts.iter().map(Self::length).fold(Length { least: 0, most: 0 }, |all, part| Length {
                    least: all.least.saturating_add(part.least),
                    most: all.most.saturating_add(part.most),
                })
            }
            Self::Alternatives(arms) => either(arms),
            Self::If(_, arms) => either(&**arms),
            Self::Repeat { body, least, most, .. } => {
                let once = body.length();
                Length { least: once.least.saturating_mul(*least), most: once.most.saturating_mul(*most) }
            }
            Self::Group(_, body) | Self::Atomic(body) => body.length(),
            Self::Reference { length, .. } => *length,
        }
    }
}

/// The pattern that `source` spells, and how many groups it has, counting the whole match.
pub(super) fn parse(source: &str, syntax: Syntax) -> Result<(Pattern, usize)> {
    let mut parser =
        Parser { source: source.chars(), perl: syntax == Syntax::Perl, groups: vec![ANY_LENGTH], depth: 0 };
    let pattern = Pattern::Alternatives(parser.alternatives(Modes::default())?);
    if parser.accept(")") { Err("unmatched `)`") } else { Ok((pattern, parser.groups.len())) }
}

const ANY_LENGTH: Length = Length { least: 0, most: UNBOUNDED };

struct Parser<'a> {
    source: Chars<'a>,
    perl: bool,
    /// The length of each group that has been started.
    groups: Vec<Length>,
    depth: usize,
}

#[derive(Clone, Copy, Default)]
struct Modes {
    case_blind: bool,
    multiline: bool,
}

impl Parser<'_> {
    fn accept(&mut self, prefix: &str) -> bool {
        self.source.as_str().strip_prefix(prefix).map(|rest| self.source = rest.chars()).is_some()
    }

    fn number(&mut self) -> Option<usize> {
        let text = self.source.as_str();
        let (digits, rest) = text.split_at(text.bytes().take_while(u8::is_ascii_digit).count());
        self.source = rest.chars();
        (!digits.is_empty()).then(|| digits.parse().unwrap_or(UNBOUNDED - 1))
    }

    /// Reads up to a `)` or the end.
    fn alternatives(&mut self, modes: Modes) -> Result<Vec<Pattern>> {
        let (mut arms, mut parts) = (Vec::new(), Vec::new());
        while !self.source.as_str().starts_with(')')
            && let Some(c) = self.source.next()
        {
            if c == '|' {
                arms.push(Pattern::Sequence(std::mem::take(&mut parts)));
            } else {
                let atom = self.atom(c, modes)?;
                parts.push(self.repeated(atom)?);
            }
        }
        arms.push(Pattern::Sequence(parts));
        Ok(arms)
    }

    /// `atom`, with the count that follows it, if one does.
    fn repeated(&mut self, atom: Pattern) -> Result<Pattern> {
        let is_option = self.accept("?");
        let (least, most) = match () {
            () if is_option => (0, 1),
            () if self.accept("*") => (0, UNBOUNDED),
            () if self.accept("+") => (1, UNBOUNDED),
            () if self.perl && self.accept("{") => self.bounds()?,
            () => return Ok(atom),
        };
        if !is_option && atom.length().least == 0 {
            return Err("`*`, `+`, or `{...}` operand could be empty");
        }
        Ok(Pattern::Repeat { body: atom.into(), least, most, greedy: !self.accept("?") })
    }

    fn bounds(&mut self) -> Result<(usize, usize)> {
        let least = self.number();
        let most = if self.accept(",") { self.number() } else { least };
        match (least.unwrap_or(0), most.unwrap_or(UNBOUNDED)) {
            _ if !self.accept("}") => Err("expected digits, `,` and `}` after `{`"),
            (least, most) if least > most => Err("the bounds between `{` and `}` are out of order"),
            bounds => Ok(bounds),
        }
    }

    fn atom(&mut self, c: char, modes: Modes) -> Result<Pattern> {
        Ok(match c {
            '(' => self.group(modes)?,
            '[' => Pattern::one(self.class(modes)?),
            '\\' => self.escape(modes)?,
            '.' => Pattern::one(Class::of_ascii(if modes.multiline { b"\n\n" } else { b"" }).complement()),
            '^' => Pattern::At(if modes.multiline { Anchor::LineStart } else { Anchor::Start }),
            '$' => Pattern::At(if modes.multiline { Anchor::LineEnd } else { Anchor::End }),
            '*' | '+' | '?' => return Err("`*`, `+` or `?` follows nothing, or follows another"),
            '{' if self.perl => return Err("`{` follows nothing, or follows a count"),
            _ => Pattern::one(Class::of_range(c..=c, modes.case_blind)),
        })
    }

    /// Reads up to a `)`, and past it.
    fn closed(&mut self, modes: Modes) -> Result<Vec<Pattern>> {
        if self.depth == DEEPEST {
            return Err("groups are nested more than 200 deep");
        }
        self.depth += 1;
        let arms = self.alternatives(modes)?;
        self.depth -= 1;
        if self.accept(")") { Ok(arms) } else { Err("missing closing parenthesis") }
    }

    fn body(&mut self, modes: Modes) -> Result<Box<Pattern>> {
        Ok(Pattern::Alternatives(self.closed(modes)?).into())
    }

    fn group(&mut self, mut modes: Modes) -> Result<Pattern> {
        if let Some(look) = self.look(modes)? {
            return Ok(conditional(look, [Pattern::EMPTY, Pattern::NOTHING]));
        } else if self.accept("?>") {
            return Ok(Pattern::Atomic(self.body(modes)?));
        } else if self.accept("?(") {
            return self.conditional(modes);
        } else if !self.accept("?") {
            let number = self.groups.len();
            self.groups.push(ANY_LENGTH);
            let body = self.body(modes)?;
            self.groups[number] = body.length();
            return Ok(Pattern::Group(number, body));
        }
        while !self.accept(":") {
            let on = !self.accept("-");
            match self.source.next() {
                Some('i') => modes.case_blind = on,
                Some('m') => modes.multiline = on,
                Some('s') => modes.multiline = !on,
                _ => return Err("expected `:`, `=`, `!`, `<=`, `<!`, `>`, `(` or a mode after `(?`"),
            }
        }
        Ok(*self.body(modes)?)
    }

    /// A lookahead or a lookbehind, and whether it is to match.
    fn look(&mut self, modes: Modes) -> Result<Option<(Test, bool)>> {
        let Some(kind) = ["?=", "?!", "?<=", "?<!"].into_iter().find(|kind| self.accept(kind)) else {
            return Ok(None);
        };
        let test = match self.body(modes)? {
            body if !kind.contains('<') => Test::Ahead(body),
            body if body.length().most == UNBOUNDED => return Err("lookbehind of unbounded length"),
            body => Test::Behind(body),
        };
        Ok(Some((test, kind.ends_with('='))))
    }

    fn conditional(&mut self, modes: Modes) -> Result<Pattern> {
        let test = match self.number() {
            Some(group) if self.accept(")") => Some((Test::Matched(self.earlier(group)?), true)),
            Some(_) => None,
            None => self.look(modes)?,
        };
        let test = test.ok_or("expected the number of a group, a lookahead or a lookbehind after `(?(`")?;
        let mut arms = self.closed(modes)?;
        arms.extend((arms.len() == 1).then_some(Pattern::EMPTY));
        Ok(conditional(test, arms.try_into().map_err(|_| "a conditional has more than two arms")?))
    }

    fn earlier(&self, group: usize) -> Result<usize> {
        let is_earlier = (1..self.groups.len()).contains(&group);
        is_earlier.then_some(group).ok_or("reference to a group that does not come before it")
    }

    fn escape(&mut self, modes: Modes) -> Result<Pattern> {
        if self.perl
            && let Some(group) = self.number()
        {
            let length = self.groups[self.earlier(group)?];
            return Ok(Pattern::Reference { group, case_blind: modes.case_blind, length });
        }
        Ok(match self.source.next().ok_or("`\\` has nothing after it")? {
            c @ ('b' | 'B') if self.perl => Pattern::At(Anchor::Boundary(c == 'b')),
            c if self.perl && c.is_ascii_alphabetic() => Pattern::one(self.shorthand(c)?),
            c => Pattern::one(Class::of_range(c..=c, modes.case_blind)),
        })
    }

    /// The class that a backslash and `letter` stand for.
    fn shorthand(&mut self, letter: char) -> Result<Class> {
        let class = Class::of_ascii(match letter.to_ascii_lowercase() {
            'd' => DIGITS,
            'w' => WORD,
            's' => SPACE,
            'p' => return self.property(letter == 'p').ok_or("expected `{`, a property and `}` after `\\p`"),
            _ => return Err("illegal alphabetic escape"),
        });
        Ok(if letter.is_ascii_uppercase() { class.complement() } else { class })
    }

    fn property(&mut self, has: bool) -> Option<Class> {
        let (name, rest) = self.source.as_str().strip_prefix('{')?.split_once('}')?;
        self.source = rest.chars();
        Class::of_property(name.strip_prefix('^').unwrap_or(name), has != name.starts_with('^'))
    }

    fn class(&mut self, modes: Modes) -> Result<Class> {
        let (negated, mut class) = (self.accept("^"), Class::default());
        loop {
            class.add(self.member(modes)?);
            if self.accept("]") {
                return Ok(if negated { class.complement() } else { class });
            }
        }
    }

    /// A character, a range or a named class, between square brackets.
    fn member(&mut self, modes: Modes) -> Result<Class> {
        if self.perl
            && let Some((_, bounds)) = POSIX_CLASSES.iter().find(|(name, _)| self.accept(name))
        {
            return Ok(Class::of_ascii(bounds));
        }
        let (low, is_shorthand) = self.bound()?;
        if is_shorthand {
            return self.shorthand(low);
        }
        let is_range = !self.source.as_str().starts_with("-]") && self.accept("-");
        match if is_range { self.bound()? } else { (low, false) } {
            (high, false) if low <= high => Ok(Class::of_range(low..=high, modes.case_blind)),
            _ => Err("invalid range within square brackets"),
        }
    }

    /// A character between square brackets, and whether it is the letter of a shorthand such as `\d`.
    fn bound(&mut self) -> Result<(char, bool)> {
        let escaped = self.perl && self.accept("\\");
        let c = self.source.next().ok_or("missing closing square bracket")?;
        Ok((c, escaped && c.is_ascii_alphabetic()))
    }
}

fn conditional((test, wanted): (Test, bool), [yes, no]: [Pattern; 2]) -> Pattern {
    Pattern::If(test, Box::new(if wanted { [yes, no] } else { [no, yes] }))
}
