// Each rule whose name starts with `not` is the false twin of the one before it.
methods {
    function fee(uint256 amount, address payer) internal returns (uint256) with (env e) => flat(e, amount, payer);
    function Scale.twice(uint256) internal returns (uint256) => CONSTANT;
    function Scale.first(Scale.Pair pair) external returns (uint256) => next(pair);
    function _.split(bytes calldata data, uint256[] memory items) internal => halves(data, items) expect (uint256, Scale.Pair memory);
}

ghost address payer;

function flat(env e, uint256 amount, address who) returns uint256 {
    if (amount == 13) revert();
    assert who == 0 || who == e.msg.sender;
    payer = who;
    return 4;
}
function next(Scale.Pair pair) returns uint256 { return require_uint256(pair.first + 1); }
function halves(bytes data, uint256[] items) returns (uint256, Scale.Pair) {
    Scale.Pair pair;
    require pair.first == items[0] && pair.second;
    return (require_uint256(data.length + 1), pair);
}

rule replaced(env e, uint256 x) { charge(e, x); assert currentContract.total == 5 && payer == e.msg.sender; }
rule notReplaced(env e, uint256 x) { charge(e, x); assert currentContract.total == 1 + x / 100; }

rule fromOutside(env e, uint256 x) { assert fee(e, x, 0) == 4; }
rule notFromOutside(env e) { assert fee(e, 100, 0) == 1; }

rule reverts(env e) { charge@withrevert(e, 13); assert lastReverted; }
rule notReverts(env e, uint256 x) { require e.msg.value == 0; charge@withrevert(e, x); assert !lastReverted; }

rule ofLibrary(env e, uint256 x, uint256 y) { assert double(e, x) == double(e, y); }
rule notOfLibrary(env e) { assert double(e, 1) == 2; }

rule linkedLibrary(env e, uint256 x) { assert outer(e, x) == x + 1; }
rule notLinkedLibrary(env e, uint256 x) { assert outer(e, x) == x; }

rule inMemory(env e, bytes data, uint256 x) {
    (uint256 size, uint256 first, bool second) = parts(e, data, x);
    assert size == data.length + 1 && first == x && second;
}
rule notInMemory(env e, bytes data) { uint256 size; size, _, _ = parts(e, data, _); assert size == data.length; }

invariant inConstructor currentContract.total == 4 filtered { f -> false }
invariant notInConstructor currentContract.total == 0 filtered { f -> false }
