// SPDX-License-Identifier: BSD-3-Clause
pragma solidity ^0.8.26;

// Each invariant is named for whether it is true.

contract Pair {
    uint256 public x;
    uint256 public y;
    uint256 public z;

    function step(uint256 amount) external {
        x += amount;
        y += amount;
    }

    function copy() external {
        z = x - y;
    }
}

/// One invariant needs another, and a false one must not help.
contract Together {
    Pair pair;
    function setUp() external { pair = new Pair(); }
    function invariant_true_equal() external view { assert(pair.x() == pair.y()); }
    function invariant_true_zero() external view { assert(pair.z() == 0); }
    function invariant_false_small() external view { assert(pair.x() < 100); }
    function invariant_false_alsoSmall() external view { assert(pair.y() < 100); }
    function invariant_false_atFirst() external view { assert(pair.x() > 0); }
}

/// Alone, it is not inductive.
contract Alone {
    Pair pair;
    function setUp() external { pair = new Pair(); }
    function invariant_true_zero() external view { assert(pair.z() == 0); }
}

contract Packed {
    address public owner = address(0xA11CE);
    bool public paused;
    uint16 public uses;
    mapping(address => uint256) public points;
    uint256[] public log;
    uint256[40] gap;
    uint256 public farAway;

    function toggle() external { paused = !paused; }
    function use() external { uses++; }
    function earn(uint256 amount) external { points[msg.sender] = amount; }
    function note(uint256 entry) external { log.push(entry); }
}

/// What no call changes is kept, even beside what does.
contract Kept {
    Packed packed;
    function setUp() external { packed = new Packed(); }
    function invariant_true_owner() external view { assert(packed.owner() == address(0xA11CE)); }
    function invariant_true_farAway() external view { assert(packed.farAway() == 0); }
    function invariant_false_paused() external view { assert(!packed.paused()); }
    function invariant_false_points() external view { assert(packed.points(address(0xB0B)) == 0); }
    function invariant_false_uses() external view { assert(packed.uses() < 2); }
}

contract Odometer {
    uint256 public count;
    function tick() external { count++; }
}

/// It breaks only after more calls than are searched, and only once a byte has carried.
contract Slow {
    Odometer odometer;
    function setUp() external { odometer = new Odometer(); }
    function invariant_false_belowByte() external view { assert(odometer.count() < 256); }
    function invariant_false_belowSix() external view { assert(odometer.count() < 6); }
}

contract Timelock {
    uint256 public immutable opening = block.timestamp + 1 days;
    bool public opened;

    function open() external {
        require(block.timestamp >= opening);
        opened = true;
    }
}

contract Time {
    Timelock lock;
    function setUp() external { lock = new Timelock(); }
    function invariant_true_notEarly() external view { assert(!lock.opened() || block.timestamp >= lock.opening()); }
    function invariant_false_never() external view { assert(!lock.opened()); }
    function invariant_false_stillEarly() external view { assert(block.timestamp < lock.opening()); }
}

contract Backdoor {
    uint256 public value;

    /// No encoder leaves anything after the arguments.
    function set(uint256 wanted) external {
        if (msg.data.length > 36) value = wanted;
    }
}

contract Hidden {
    bool public reached;
    fallback() external { reached = msg.sig == 0x12345678; }
}

contract Malformed {
    Backdoor backdoor;
    Hidden hidden;
    function setUp() external { (backdoor, hidden) = (new Backdoor(), new Hidden()); }
    function invariant_false_value() external view { assert(backdoor.value() == 0); }
    function invariant_false_fallback() external view { assert(!hidden.reached()); }
}

contract Asserting {
    uint256 last;

    function set(uint256 next) external {
        assert(next != 7 || last != 6);
        last = next;
    }
}

/// As in forge, an assertion of a target fails every invariant.
contract InTarget {
    function setUp() external { new Asserting(); }
    function invariant_false_nothing() external {}
}

contract Factory {
    Odometer public child;
    function make() external { child = new Odometer(); }
    function tick() external { child.tick(); }
    function count() external view returns (uint256) { return address(child) == address(0) ? 0 : child.count(); }
}

contract Creating {
    Factory factory;
    function setUp() external { factory = new Factory(); }
    function invariant_false_count() external view { assert(factory.count() == 0); }
}

contract Nothing {
    function setUp() external {}
    function invariant_true_nothing() external {}
}
