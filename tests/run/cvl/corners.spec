// Each rule whose name starts with `not` is the false twin of the one before it.
methods {
    function _.take() external => NONDET;
    function held() external returns (uint256) envfree;
    function owed() external returns (uint256) envfree;
    function item(uint256) external returns (uint256) envfree;
}

ghost bool pausedCopy;
ghost bool ownerWritten;
ghost mapping(uint256 => uint256) listCopy;
ghost mathint logs;
persistent ghost mathint reverts;

hook Sstore paused bool value { pausedCopy = value; }
hook Sstore owner address value { ownerWritten = true; }
hook Sstore list[INDEX uint256 index] uint256 value { if (value == 13) revert(); listCopy[index] = value; }
hook LOG2(uint256 at_, uint256 size, bytes32 name, bytes32 to) { logs = logs + 1; }
hook REVERT(uint256 at_, uint256 size) { reverts = reverts + 1; }

function nothing() {}
function pick(bool x) returns mathint { return 1; }
function pick(address x) returns mathint { return 2; }

rule sharedSlot(env e, bool value) { require !ownerWritten; pause(e, value); assert pausedCopy == value && !ownerWritten; }
rule notSharedSlot(env e, address[] all) { require !ownerWritten; own(e, all); assert !ownerWritten; }
rule notSameValue(env e, address[] all) { own(e, all); ownerWritten = false; own(e, all); assert !ownerWritten; }

rule addresses(env e, address[] all) { own(e, all); assert currentContract.owner == all[0]; }
rule notAddresses(env e, address[] all) { own(e, all); assert currentContract.owner == all[1]; }

rule items(env e) { uint256 size = currentContract.list.length; require size < 99; push(e, 7); assert listCopy[size] == 7; }
rule notItems(env e) { require currentContract.list.length == 3; push(e, 7); assert listCopy[2] == 7; }

rule hookReverts(env e) { require currentContract.list.length < 99; push@withrevert(e, 13); assert lastReverted; }
rule notHookReverts(env e, uint256 x) {
    require e.msg.value == 0 && currentContract.list.length < 99;
    push@withrevert(e, x);
    assert !lastReverted;
}

rule opcodes(env e, address to) { require logs == 0; send(e, to, 0); assert logs == 1; }
rule notOpcodes(uint256 index) { require reverts == 0; item@withrevert(index); assert reverts == 0; }

rule summaryPays(env e, address to) {
    mathint before = nativeBalances[currentContract];
    send(e, to, 3);
    assert to != currentContract => nativeBalances[currentContract] == before - 3;
}
rule notSummaryPays(env e, address to) { mathint before = nativeBalances[to]; send(e, to, 3); assert nativeBalances[to] == before; }

rule overloads(env e, calldataarg args) { uint256 before = held(); set(e, args); assert held() == before; }
rule notOverloads(env e, calldataarg args) { uint256 before = owed(); set(e, args); assert owed() == before; }

rule ownOverloads(address a) { assert pick(a) == 2 && pick(true) == 1; }
rule notAfterFunction(env e) { require e.msg.value > 0; pause@withrevert(e, true); nothing(); assert lastReverted; }

rule notBorrowed(env e, address code) { uint256 before = held(); borrow(e, code); assert held() == before; }

rule powers(uint8 x) { assert 2 ^ x > x; }
rule notPowers(uint8 x) { require x < 30; assert 10 ^ x != 1000; }

// The formula reverts before the call that makes it false.
invariant notAllZero(uint256 index) item(index) == 0 filtered { f -> f.selector == sig:push(uint256).selector }

// A block brings back a function that is filtered out.
invariant notFiltered() owed() == 0 filtered { f -> false } { preserved set(uint256 amount, bool flag) { require flag; } }
