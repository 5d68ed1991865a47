methods {
    function balanceOf(address) external returns (uint256) envfree;
    function allowance(address, address) external returns (uint256) envfree;
    function totalSupply() external returns (uint256) envfree;
    function issuer() external returns (address) envfree;
}

// A copy of the balances, which can be summed.
ghost mapping(address => uint256) held {
    init_state axiom forall address holder. held[holder] == 0;
    init_state axiom (usum address holder. held[holder]) == 0;
}

hook Sstore balanceOf[KEY address holder] uint256 balance (uint256 old) {
    require held[holder] == old;
    held[holder] = balance;
}

invariant supplyIsSumOfBalances()
    totalSupply() == (usum address holder. held[holder]);

rule onlyIssuerMints(method f, env e, calldataarg args) filtered { f -> !f.isView } {
    requireInvariant supplyIsSumOfBalances();
    mathint before = totalSupply();
    f(e, args);
    assert totalSupply() > before => e.msg.sender == issuer();
}

rule onlyHolderOrSpenderTakes(method f, env e, calldataarg args, address holder) filtered { f -> !f.isView } {
    requireInvariant supplyIsSumOfBalances();
    mathint before = balanceOf(holder);
    mathint allowed = allowance(holder, e.msg.sender);
    f(e, args);
    assert e.msg.sender == holder || balanceOf(holder) >= before - allowed;
}

rule everythingCanBeSent(env e, address to) {
    uint256 balance = balanceOf(e.msg.sender);
    transfer(e, to, balance);
    satisfy balance > 0 && balanceOf(e.msg.sender) == 0;
}
