//! A stack deep enough for the most nested input, whatever thread the kernel is called on.

use std::cell::Cell;

use corosensei::stack::DefaultStack;

/// How deep formulas and substitutions may nest. Every later pass recurses over them.
pub const MAX_NESTING: usize = 4000;

/// Only the part that is used takes memory.
pub const DEEP_STACK: usize = 512 << 20;

thread_local! {
    /// Kept between calls, since mapping a stack costs more than a step of a model.
    static SPARE: Cell<Option<DefaultStack>> = const { Cell::new(None) };
    /// The address at which the deep stack was entered, or 0 outside it.
    static ENTRY: Cell<usize> = const { Cell::new(0) };
}

#[inline(always)]
fn position() -> usize {
    std::ptr::from_ref(&std::hint::black_box(Cell::new(0_u8))).addr()
}

/// Runs `work` on a stack that is large enough for trees of [`MAX_NESTING`] levels.
pub fn with_deep_stack<T>(work: impl FnOnce() -> T) -> T {
    struct Leave;
    impl Drop for Leave {
        fn drop(&mut self) {
            ENTRY.set(0);
        }
    }
    let spare = || SPARE.take().or_else(|| DefaultStack::new(DEEP_STACK).ok());
    let Some(mut stack) = (ENTRY.get() == 0).then(spare).flatten() else { return work() };
    let _leave = Leave;
    let result = corosensei::on_stack(&mut stack, || {
        ENTRY.set(position());
        work()
    });
    SPARE.set(Some(stack));
    result
}

/// Whether a recursion that the model controls must stop now.
pub fn is_stack_low() -> bool {
    ENTRY.get().saturating_sub(position()) > DEEP_STACK / 8 * 7
}
