// Each rule whose name starts with `not` is the false twin of the one before it.
methods {
    function count() external returns (uint256) envfree;
    function limit() external returns (uint256) envfree;
    function add(uint256) external envfree;
    function fill(uint256, uint256, int64) external envfree;
}

definition twice(mathint x) returns mathint = 2 * x;

function addIfSmall(uint256 amount) returns bool {
    if (amount > 9) revert();
    add(amount);
    return true;
}

rule adds(uint256 x) { mathint before = count(); add(x); add(x); assert count() == before + twice(x); }
rule notAdds(uint256 x) { mathint before = count(); add(x); assert count() == before + twice(x); }

rule reverts(uint256 x) { bool over = count() + x > limit(); add@withrevert(x); assert lastReverted <=> over; }
rule notReverts(uint256 x) { add@withrevert(x); assert !lastReverted; }

rule functionReverts(uint256 x) { addIfSmall@withrevert(x); assert x > 9 => lastReverted; }
rule notFunctionReverts(uint256 x) { addIfSmall@withrevert(x); assert x <= 9 => !lastReverted; }

rule packed(uint256 key, int64 change) {
    uint64 small = currentContract.items[key].small;
    fill(key, 1, change);
    assert currentContract.items[key].change == change && currentContract.items[key].small == small;
}
rule notPacked(uint256 key, int64 change) { fill(key, 1, change); assert currentContract.items[key].change >= 0; }

rule commutes(uint256 x, uint256 y) {
    storage start = lastStorage;
    add(x); add(y);
    storage first = lastStorage;
    add(y) at start; add(x);
    assert first == lastStorage;
}
rule notCommutes(uint256 x) { storage start = lastStorage; add(x); assert start == lastStorage; }

rule pays(env e) {
    mathint before = nativeBalances[currentContract];
    pay(e);
    assert e.msg.sender != currentContract => nativeBalances[currentContract] == before + e.msg.value;
}
rule notPays(env e) { mathint before = nativeBalances[currentContract]; pay(e); assert nativeBalances[currentContract] == before + e.msg.value; }

rule time(env e) { assert stamp(e) == e.block.timestamp; }
rule notTime(env e, env other) { assert stamp(e) == stamp(other); }

rule cast(uint256 x) { assert require_uint8(x) < 256; }
rule notCast(uint256 x) { assert assert_uint8(x) < 256; }

rule reaches(uint256 x) { add(x); satisfy count() == 42; }
rule notReaches(uint256 x) { add(x); satisfy count() < x; }

rule contradiction(uint256 x) { require x > limit(); add(x); assert false; }

invariant withinLimit() count() <= limit();
invariant notWithinLimit() count() < limit() filtered { f -> f.selector == sig:add(uint256).selector }
