using Blank as blank;
using Feed as feed;

methods { unresolved external in Edges.visit(address) => DISPATCH [Blank._] default HAVOC_ECF; }

definition forwards(method f) returns bool = f.selector == sig:forwarded().selector;

// Unknown code finds the wei already sent.
strong invariant solvent() nativeBalances[currentContract] >= currentContract.owed
    filtered { f -> f.selector == sig:spend(address, uint256).selector }
strong invariant notSolvent() nativeBalances[currentContract] >= currentContract.owed
    filtered { f -> f.selector == sig:leak(address, uint256).selector }

// Any arguments may have more bytes after them.
rule exactInput(env e) { uint256 before = owed(e); forwarded(e); assert owed(e) == before; }
rule notAnyInput(env e, calldataarg args) { uint256 before = owed(e); forwarded(e, args); assert owed(e) == before; }
invariant notForwarded() currentContract.owed == 0 filtered { f -> forwards(f) }

// Unknown code can deploy more.
rule knownCode(env e, address to) {
    uint256 before = nativeCodesize[feed];
    visit(e, to);
    assert nativeCodesize[feed] == before;
}
rule undeployed(env e, address to, address other) {
    storage start = lastStorage;
    uint256 before = nativeCodesize[other];
    visit(e, to);
    owed(e) at start;
    assert nativeCodesize[other] == before;
}
rule codeStays(env e, address to, address other) {
    uint256 before = nativeCodesize[other];
    visit(e, to);
    visit(e, to);
    assert before != 0 => nativeCodesize[other] == before;
}
rule notErased(env e, address to, address other) {
    uint256 before = nativeCodesize[other];
    visit(e, to);
    satisfy nativeCodesize[other] < before;
}
rule notSameCode(env e, address to, address other) {
    uint256 before = nativeCodesize[other];
    visit(e, to);
    assert nativeCodesize[other] == before;
}

// A method that one branch calls on the wrong contract is still tried in the other.
rule notOwnBranch(env e, method f, calldataarg args) filtered { f -> f.selector == sig:feed.poke().selector } {
    uint256 before = feed.price;
    if (f.contract == currentContract) { currentContract.f(e, args); } else { f(e, args); }
    assert feed.price == before;
}

ghost mathint entries;
hook Sstore tables[INDEX uint256 index][KEY uint256 key] uint256 value { entries = entries + 1; }
rule notUncounted(env e, uint256 index, uint256 key) { mathint before = entries; enter(e, index, key); assert entries == before; }

// A string of any length is not taken for the entries of a mapping.
hook Sload uint256 value held[KEY address holder] { entries = entries + 1; }
rule named(env e) { mathint before = entries; name(e); assert entries == before; }
rule notNamed(env e) { name(e); assert currentContract.owed == 0; }

use builtin rule viewReentrancy filtered { f -> f.selector == sig:show(address).selector }

// Checked products of checked sums.
rule monotonic(env e, uint256 x, uint256 y, uint256 a, uint256 b, uint256 k) {
    assert x > y => minted(e, x, a, b, k) >= minted(e, y, a, b, k);
}
rule notStrictly(env e, uint256 x, uint256 y, uint256 a, uint256 b, uint256 k) {
    assert x > y => minted(e, x, a, b, k) > minted(e, y, a, b, k);
}
