//! Caps the size of a function, since the time that rustc takes grows faster than that size.
//!
//! ```text
//! (function (f x) (if a … (if b … LARGE)))   →   (function (f x) (if a … (if b … (f-continued))))
//!                                                (function (f-continued) LARGE)
//! ```
//!
//! A jump cannot leave its function, so a join is never cut. The census makes no large ones.

use super::{Flattener, Steps};
use crate::code::{FunctionId, Kind, Op};
use crate::flat::{Body, Expr, Function, MAX_SIZE, Ranked};

/// About the size of the pieces.
const PIECE: usize = 100;

/// The code inside `expr` that stays in its function, and that which becomes a block of its own anyway.
fn inside(expr: &mut Expr) -> (Vec<&mut Body>, Vec<&mut Body>) {
    match &mut expr.kind {
        Kind::Op(..) | Kind::Join(_) => (Vec::new(), Vec::new()),
        Kind::If(_, yes, no) => (vec![yes, no], Vec::new()),
        Kind::Special(form @ Ranked::Let(..)) => (Vec::new(), form.bodies_mut()),
        Kind::Special(form) => (form.bodies_mut(), Vec::new()),
    }
}

fn own_size(expr: &Expr) -> usize {
    if let Kind::Join(join) = &expr.kind { join.entry.size() + join.target.size() } else { 1 }
}

impl Flattener<'_> {
    /// Makes `body` a function, and gives the call of it. Capturing will pass it its variables.
    pub(super) fn outline(&mut self, name: String, body: Body) -> Expr {
        let call = Expr::op(Op::Call(FunctionId(self.functions.len())), Vec::new(), body.tail.span);
        self.functions.push(Some(Function { name, parameters: Vec::new(), body, is_piece: true }));
        call
    }

    /// Cuts up `body`, which belongs to the function `name`, if it is large.
    pub(super) fn split(&mut self, name: &str, body: &mut Body) {
        if self.measure(name, body) > MAX_SIZE {
            self.cut_up(name, body);
        }
    }

    /// The size of `body`, without the blocks inside it, which are split by themselves.
    fn measure(&mut self, name: &str, body: &mut Body) -> usize {
        let mut size = 0;
        for expr in body.steps.iter_mut().map(|(_, step)| step).chain([&mut *body.tail]) {
            size += own_size(expr);
            let (inline, apart) = inside(expr);
            size += inline.into_iter().map(|body| self.measure(name, body)).sum::<usize>();
            apart.into_iter().for_each(|body| self.split(name, body));
        }
        size
    }

    /// Cuts pieces off the end of `body`, and gives the size that is left.
    fn cut_up(&mut self, name: &str, body: &mut Body) -> usize {
        let mut size = self.cut_inside(name, &mut body.tail);
        for index in (0..body.steps.len()).rev() {
            if size > PIECE {
                size = self.cut(name, body, index + 1);
            }
            size += self.cut_inside(name, &mut body.steps[index].1);
        }
        size
    }

    fn cut_inside(&mut self, name: &str, expr: &mut Expr) -> usize {
        let size = |body: &mut Body| match self.cut_up(name, body) {
            size if size > PIECE => self.cut(name, body, 0),
            size => size,
        };
        own_size(expr) + inside(expr).0.into_iter().map(size).sum::<usize>()
    }

    /// Replaces the end of `body`, from the step `start`, by a call. Gives the size of that.
    fn cut(&mut self, name: &str, body: &mut Body, start: usize) -> usize {
        let steps: Steps = body.steps.split_off(start);
        let placeholder = super::void(body.tail.span);
        let tail = std::mem::replace(&mut *body.tail, placeholder);
        *body.tail = self.outline(format!("{name} continued"), Body::new(steps, tail));
        1
    }
}
