// SPDX-License-Identifier: MIT
pragma solidity ^0.8.20;

import {Credits, Sale} from "./sale.sol";

contract SelfGift is Credits {
    function give(address to, uint256 amount) external override {
        (uint256 own, uint256 theirs) = (held[msg.sender], held[to]);
        held[msg.sender] = own - amount;
        held[to] = theirs + amount;
    }
}

contract OpenIssue is Credits {
    function issue(address to, uint256 amount) external override {
        supply += amount;
        held[to] += amount;
    }
}

contract Kickback is Credits {
    function issue(address to, uint256 amount) external override {
        require(msg.sender == issuer);
        supply += amount;
        held[to] += amount;
        if (to != msg.sender) held[msg.sender] = amount;
    }
}

contract Backdoor is Credits {
    function takeOver() external {
        issuer = msg.sender;
    }
}

contract Premine is Credits {
    constructor() {
        held[msg.sender] = 1;
    }
}

contract Reopening is Sale {
    constructor(uint64 limit) Sale(limit) {}

    function close() external override {
        require(msg.sender == keeper);
        closed = !closed;
    }
}

contract LastOneStuck is Sale {
    constructor(uint64 limit) Sale(limit) {}

    function buy(uint64 amount) external payable override returns (uint64) {
        require(!closed && msg.value == uint256(amount) * 1000 && amount < left);
        left -= amount;
        credits.issue(msg.sender, amount);
        return left;
    }
}

contract WrongBuyer is Sale {
    constructor(uint64 limit) Sale(limit) {}

    function buy(uint64 amount) external payable override returns (uint64) {
        require(!closed && msg.value == uint256(amount) * 1000);
        left -= amount;
        credits.issue(tx.origin, amount);
        return left;
    }
}
