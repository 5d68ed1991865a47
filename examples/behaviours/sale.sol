// SPDX-License-Identifier: MIT
pragma solidity ^0.8.20;

/// Credits that only their issuer can make.
contract Credits {
    address public issuer;
    uint256 public supply;
    mapping(address => uint256) public held;

    constructor() {
        issuer = msg.sender;
    }

    function issue(address to, uint256 amount) external virtual {
        require(msg.sender == issuer);
        supply += amount;
        held[to] += amount;
    }

    function give(address to, uint256 amount) external virtual {
        held[msg.sender] -= amount;
        held[to] += amount;
    }
}

/// Sells a limited number of credits, until its keeper closes it.
contract Sale {
    Credits public credits;
    address keeper;
    bool closed;
    uint64 left;

    constructor(uint64 limit) {
        credits = new Credits();
        keeper = msg.sender;
        left = limit;
    }

    function buy(uint64 amount) external payable virtual returns (uint64) {
        require(!closed && msg.value == uint256(amount) * 1000);
        left -= amount;
        credits.issue(msg.sender, amount);
        return left;
    }

    function close() external virtual {
        require(msg.sender == keeper);
        closed = true;
    }
}
