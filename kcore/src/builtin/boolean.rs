//! Booleans. A backend that wants a short circuit decides before it evaluates the second argument.

pub fn not(truth: bool) -> bool {
    !truth
}

pub fn and(left: bool, right: bool) -> bool {
    left && right
}

pub fn or(left: bool, right: bool) -> bool {
    left || right
}

pub fn implies(premise: bool, conclusion: bool) -> bool {
    !premise || conclusion
}
