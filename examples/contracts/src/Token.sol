// SPDX-License-Identifier: BSD-3-Clause
pragma solidity ^0.8.20;

abstract contract Ledger {
    uint256 public totalSupply;
    mapping(address => uint256) public balanceOf;

    constructor(address holder, uint256 supply) {
        totalSupply = supply;
        balanceOf[holder] = supply;
    }

    function transfer(address to, uint256 amount) external virtual returns (bool);
}

/// Reads both balances before it writes either, so a transfer to oneself makes tokens.
contract BuggyToken is Ledger {
    constructor(address holder, uint256 supply) Ledger(holder, supply) {}

    function transfer(address to, uint256 amount) external override returns (bool) {
        uint256 own = balanceOf[msg.sender];
        uint256 other = balanceOf[to];
        require(amount <= own, "too few tokens");
        balanceOf[msg.sender] = own - amount;
        balanceOf[to] = other + amount;
        return true;
    }
}

contract Token is Ledger {
    constructor(address holder, uint256 supply) Ledger(holder, supply) {}

    function transfer(address to, uint256 amount) external override returns (bool) {
        require(amount <= balanceOf[msg.sender], "too few tokens");
        balanceOf[msg.sender] -= amount;
        balanceOf[to] += amount;
        return true;
    }
}
