using Feed as feed;
using Shop as shop;

methods {
    unresolved external in Bank.relay(address, bytes) => DISPATCH [feed.poke()] default NONDET;
    function _.receiveLoan() external => ASSERT_FALSE;
    function _.poke() external => DISPATCH(optimistic=true) [Feed._];
}

rule listed(env e, address to, bytes data) {
    uint256 before = feed.price;
    uint256 count = shop.count;
    relay(e, to, data);
    assert (feed.price == before || feed.price == 7) && shop.count == count;
}
rule notListed(env e, address to, bytes data) { uint256 before = feed.price; relay(e, to, data); assert feed.price == before; }

rule optimistic(env e) { shop.nudge(e); assert feed.price == 7; }
rule notOptimistic(env e) { shop.nudge(e); assert feed.price == 8; }

rule notForbidden(env e, address to) { lend(e, to); assert true; }
