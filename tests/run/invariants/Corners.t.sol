// SPDX-License-Identifier: BSD-3-Clause
pragma solidity ^0.8.28;

interface Clock {
    function assume(bool condition) external;
    function warp(uint256 timestamp) external;
    function randomUint() external returns (uint256);
}

Clock constant clock = Clock(0x7109709ECfa91a80626fF3989D68f67F5b1DD12D);

/// The gas of a `transfer` is too little for storage, and enough for transient storage.
contract Payer {
    bool public seen;
    bool transient marked;

    function mark() external {
        marked = true;
    }

    function pay() external payable {
        marked = false;
        payable(msg.sender).transfer(msg.value);
        if (marked) seen = true;
    }
}

contract CornerStipend {
    Payer payer = new Payer();

    function invariant_false_stipend() external view {
        assert(!payer.seen());
    }
}

/// A counter that moves in small steps need not start small.
contract Dial {
    uint256 count;
    bool public seen;

    constructor(uint256 start) {
        count = start;
    }

    function raise() external {
        require(count < 100);
        count++;
    }

    function look() external {
        if (count > 1e30) seen = true;
    }
}

contract CornerStart {
    Dial dial;

    function setUp() external {
        dial = new Dial(clock.randomUint());
    }

    function invariant_false_start() external view {
        assert(!dial.seen());
    }
}

/// A handler can set any time.
contract Traveller {
    function travel(uint256 interval) external {
        clock.warp(block.timestamp + interval);
    }
}

contract CornerWarp {
    function setUp() external {
        new Traveller();
    }

    function invariant_false_warp() external view {
        assert(block.timestamp < 1e30);
    }
}

/// An assumption that is false at first need not stay so.
contract Tally {
    uint256 public count;

    function raise() external {
        count++;
    }
}

contract CornerAssume {
    Tally tally = new Tally();

    function invariant_false_assume() external {
        clock.assume(tally.count() > 0);
        assert(tally.count() < 2);
    }
}
