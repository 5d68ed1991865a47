// SPDX-License-Identifier: BSD-3-Clause
pragma solidity ^0.8.28;

library Scale {
    struct Pair {
        uint256 first;
        bool second;
    }

    function twice(uint256 x) internal pure returns (uint256) {
        return 2 * x;
    }

    function first(Pair memory pair) external pure returns (uint256) {
        return pair.first;
    }
}

contract Inner {
    uint256 public total;

    constructor() {
        total = fee(1, address(0));
    }

    function fee(uint256 amount, address) public pure returns (uint256) {
        return amount / 100;
    }

    function split(bytes calldata data, uint256[] memory) internal pure returns (uint256, Scale.Pair memory) {
        return (data.length, Scale.Pair(0, false));
    }

    function charge(uint256 amount) external {
        total = 1 + fee(amount, msg.sender);
    }

    function double(uint256 x) external pure returns (uint256) {
        return Scale.twice(x);
    }

    function outer(uint256 x) external pure returns (uint256) {
        return Scale.first(Scale.Pair(x, true));
    }

    function parts(bytes calldata data, uint256 x) external pure returns (uint256, uint256, bool) {
        uint256[] memory items = new uint256[](1);
        items[0] = x;
        (uint256 size, Scale.Pair memory pair) = split(data, items);
        return (size, pair.first, pair.second);
    }
}

contract Lock {
    enum Mode {
        Off,
        On
    }

    bool transient busy;
    Mode immutable mode;
    Lock immutable partner;
    uint256 public entries;

    constructor(Lock other) {
        (mode, partner) = (Mode.On, other);
    }

    function enter() external {
        require(!busy && mode == Mode.On && address(partner) != address(0));
        busy = true;
        entries = 1;
    }

    function visit() external {
        busy = true;
        busy = false;
    }

    function modeOf() external view returns (Mode) {
        return mode;
    }
}
