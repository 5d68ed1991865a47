// SPDX-License-Identifier: MIT
pragma solidity ^0.8.0;

import {VeriSol} from "../../examples/annotations/VeriSol.sol";

// Nothing says what makes its assertions hold.
contract Inferred {
    address owner = msg.sender;
    uint256 lent;
    uint256 total;
    uint256 level;
    mapping(address => uint256) held;

    function hand(address next) external {
        assert(owner != address(0)); // proved
        require(next != address(0));
        owner = next;
    }

    function add(uint256 amount) external {
        total += amount;
        held[msg.sender] += amount;
    }

    function lend(uint256 amount) external {
        require(amount <= total - lent);
        lent += amount;
        assert(held[msg.sender] <= total); // proved
    }

    function raise() external {
        if (level < 50) level += 1;
        uint256 now_ = level;
        assert(now_ <= 50); // proved
    }

    function look() external view {
        assert(level != 40); // bounded
        assert(level != 2); // violated
    }
}
