// SPDX-License-Identifier: BSD-3-Clause
pragma solidity ^0.8.26;

contract Meter {
    uint256 immutable limit;
    uint256 scale = 10;
    uint256 level;

    constructor(uint256 most) {
        assert(most != 13);
        limit = most;
    }

    function raise(uint256 amount) external { level += amount; }
    function safeAnywhere(uint256 a, uint256 b) external pure { assert(a + b >= a); }
    function safeAsDeployed() external view { assert(scale == 10); }
    function unsafe() external view { assert(level <= limit); }
}

/// `peek` fails only while `poke` waits for its caller.
contract Exposed {
    bool busy;

    function poke() external {
        require(!busy);
        busy = true;
        (bool ok,) = msg.sender.staticcall("");
        require(ok);
        busy = false;
    }

    function peek() external view { assert(!busy); }
}

contract Shop {
    struct Order {
        address buyer;
        uint256 amount;
    }

    error Closed(address by);

    address owner;
    bool closed;
    mapping(uint256 => Order) orders;
    uint256[] history;

    function close() external {
        require(msg.sender == owner, "not the owner");
        closed = true;
    }

    function order(uint256 id) external payable returns (bool isNew) {
        if (closed) revert Closed(owner);
        isNew = orders[id].amount == 0;
        orders[id] = Order(msg.sender, msg.value);
    }

    function refund(uint256 id) external {
        uint256 amount = orders[id].amount;
        orders[id].amount = 0;
        (bool ok,) = msg.sender.call{value: amount}("");
        closed = !ok;
    }

    function past(uint256 index) external view returns (uint256) { return history[index]; }
}
