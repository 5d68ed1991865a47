using Till as till;
links { currentContract.till => till; till.clerk => currentContract; }

methods {
    function mark() external returns (uint256) envfree;
    function asker() external returns (address) envfree;
    function _.title() external => ALWAYS(1);
    function _.both() external => one() expect uint256;
    function _.tag() external => ALWAYS(0x12345678);
    function _.digits() external => digits expect uint256;
    function Traps.rate() internal returns (uint256) => ALWAYS(3);
    function Traps.weight(address) internal returns (uint256) => ALWAYS(3);
    function _.ping() external => AUTO;
    unresolved external in currentContract.tip() => DISPATCH [] default NONDET;
}
function one() returns uint256 { return 1; }

// A caller that cannot decode what a summary gives would revert, and hide the rest of its path.
rule noString(env e, address remote) { readTitle(e, remote); assert false; }
rule noPair(env e, address remote) { readBoth(e, remote); assert false; }
rule noTag(env e, address remote) { readTag(e, remote); assert false; }
ghost uint256 digits;
rule fewDigits(env e, address remote) { require digits < 256; readDigits(e, remote); assert mark() == digits; }
rule noDigits(env e, address remote) { readDigits(e, remote); assert digits < 256; }

rule overridden(env e) { assert rates(e) == 31; }
rule overloaded(env e) { assert weights(e) == 32; }
rule numbered(env e) { keep(e, 5); assert mark() == 5; }
rule notOneOverload(env e) { uint256 before = mark(); keep(e, _); assert mark() == before; }

// Only a ghost function is called.
ghost uint256 mark;
rule notGhost { assert mark() == mark; }

definition isWide(mathint n) returns bool = true;
definition isWide(uint256 n) returns bool = false;
rule narrowest(uint256 n) { assert !isWide(n) && isWide(n + 1); }

// An enum bounds only its own arguments, and another file's is another type.
rule notNarrowed(env e, calldataarg args, bool b) { if (b) { turn(e, args); } else { put(e, args); } assert mark() < 2; }
rule notNamesake(env e, calldataarg args) { shift(e, args); assert mark() < 2; }

rule notPaid(env e, method f, calldataarg args) filtered { f -> f.isPayable } {
    require till.receipts == 0;
    f(e, args);
    assert till.receipts == 0;
}
rule tipped(env e) { tip(e); assert till.receipts == 1; }

rule hired(env e, address next, address remote) { till.hire(e, next); blink(e, remote); assert till.clerk == next; }
rule notRelinked(env e, address next, address remote) {
    till.hire(e, next);
    blink(e, remote);
    assert till.clerk == currentContract;
}

rule codeless(env e, address other) {
    require nativeCodesize[other] == 0 && to_mathint(other) > 256;
    bool done; uint256 size;
    done, size = probe(e, other);
    assert done && size == 0;
}
rule notCodeless(env e, address other) { bool done; uint256 size; done, size = probe(e, other); assert size == 0; }

invariant notAssigned(uint256 n) n == 0 || mark() != n filtered { f -> f.selector == sig:put(uint8).selector } {
    preserved { n = 0; }
}

use builtin rule viewReentrancy
    filtered { f -> f.selector == sig:blink(address).selector || f.selector == sig:borrow(address).selector }
