//! Arithmetic on ranges of integers. A result may be too wide, but never too narrow.

/// Bounds at or beyond this magnitude mean "no bound".
pub(super) const INFINITE: i128 = 1 << 120;

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Interval(pub i128, pub i128);

pub(super) const ANY: Interval = Interval(-INFINITE, INFINITE);

pub(super) fn is_infinite(bound: i128) -> bool {
    bound.abs() >= INFINITE
}

impl Interval {
    /// A bound that is too large to keep is weakened, never tightened.
    pub fn new(low: i128, high: i128) -> Self {
        Self(low.clamp(-INFINITE, INFINITE - 1), high.clamp(1 - INFINITE, INFINITE))
    }

    pub fn of_words((low, high): (i64, i64)) -> Self {
        Self(
            if low == i64::MIN { -INFINITE } else { low.into() },
            if high == i64::MAX { INFINITE } else { high.into() },
        )
    }

    pub fn is_empty(self) -> bool {
        self.0 > self.1
    }

    pub fn has_zero(self) -> bool {
        self.0 <= 0 && self.1 >= 0
    }

    pub fn meet(self, other: Self) -> Self {
        Self(self.0.max(other.0), self.1.min(other.1))
    }

    pub fn plus(self, other: Self) -> Self {
        let add = |a: i128, b: i128| {
            if is_infinite(a) {
                a
            } else if is_infinite(b) {
                b
            } else {
                a + b
            }
        };
        Self::new(add(self.0, other.0), add(self.1, other.1))
    }

    pub fn negated(self) -> Self {
        Self(-self.1, -self.0)
    }

    fn corners(self, other: Self, combine: impl Fn(i128, i128) -> Self) -> Self {
        let corners =
            [(self.0, other.0), (self.0, other.1), (self.1, other.0), (self.1, other.1)].map(|(a, b)| combine(a, b));
        let hull = corners.into_iter().fold(corners[0], |hull, next| Self(hull.0.min(next.0), hull.1.max(next.1)));
        Self::new(hull.0, hull.1)
    }

    pub fn times(self, other: Self) -> Self {
        self.corners(other, |a, b| Self(a.saturating_mul(b), a.saturating_mul(b)))
    }

    /// Holds every quotient, however it is rounded.
    pub fn over(self, divisor: Self) -> Self {
        if divisor.has_zero() {
            let reach = self.0.abs().max(self.1.abs());
            return Self::new(-reach, reach);
        }
        self.corners(divisor, |a, b| match a / b {
            _ if is_infinite(a) => Self(a * b.signum(), a * b.signum()),
            quotient => Self(quotient, quotient),
        })
    }

    /// The values that give a product in `self` with some value of `other`.
    pub fn factor(self, other: Self) -> Self {
        if self.has_zero() && other.has_zero() { ANY } else { self.over(other) }
    }
}
