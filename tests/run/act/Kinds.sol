// SPDX-License-Identifier: MIT
pragma solidity ^0.8.20;

contract Kinds {
    int16 level;
    bytes4 tag;
    bool on;
    mapping(bytes4 => mapping(int8 => uint32)) marks;
    uint256 stamp;

    constructor() payable {
        level = -3;
    }

    function halve() external payable returns (int16) {
        return level /= 2;
    }

    function retag(bytes4 next) external payable returns (bytes4 old) {
        (old, tag, on) = (tag, next, !on);
    }

    function mark(int8[2] calldata places, uint32 height) external payable returns (bool) {
        marks[tag][places[1]] = height % 7;
        return height > 9;
    }

    function touch(uint8 base) external payable {
        stamp = base == 0 ? block.timestamp : uint256(base) ** 3;
    }

    function wrap(uint8 a, uint8 b) external payable returns (uint8) {
        return a + b - 1;
    }
}

contract Cell {
    uint256 x;

    constructor(uint256 first) payable {
        require(first != 13);
        x = first;
    }

    function set(uint256 next) external payable {
        x = next;
    }
}

contract Pair {
    Cell left;
    Cell right;

    constructor(Cell a, Cell b) payable {
        require(a != b);
        (left, right) = (a, b);
    }

    function fill() external payable {
        left.set(1);
        right.set(2);
    }

    function renew() external payable {
        left = new Cell(5);
        left.set(6);
    }
}

contract Odd {
    string name;

    function pay() external payable {
        payable(msg.sender).transfer(msg.value);
    }

    function thrifty() external payable {
        require(gasleft() > 50000);
    }

    function forwarded() external payable {
        require(msg.data.length < 24);
    }

    function spawn() external payable {
        new Cell(1);
    }

    receive() external payable {}
}
