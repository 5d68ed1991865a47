// SPDX-License-Identifier: BSD-3-Clause
pragma solidity ^0.8.26;

/// `first` and `second` differ while its caller is called, and `look` would remember that.
abstract contract Gap {
    bool first;
    bool second;
    bool public seen;

    function flip() internal {
        first = !first;
        (bool ok,) = msg.sender.call("");
        require(ok);
        second = !second;
    }

    function look() internal { seen = first != second; }
    function agrees() external view returns (bool) { return first == second; }
}

abstract contract Locking is Gap {
    uint256 lock = 1;

    modifier locked() {
        require(lock == 1);
        lock = 2;
        _;
        lock = 1;
    }
}

contract WhollyLocked is Locking {
    function a() external locked { flip(); }
    function b() external locked { look(); }
}

contract PartlyLocked is Locking {
    function a() external locked { flip(); }
    function b() external { look(); }
}

contract TransientlyLocked is Gap {
    modifier locked() {
        assembly { if tload(0) { revert(0, 0) } tstore(0, 1) }
        _;
        assembly { tstore(0, 0) }
    }

    function a() external locked { flip(); }
    function b() external locked { look(); }
}

/// Only a call back finds the transient flag up.
contract TransientlyOpen is Gap {
    function a() external {
        assembly { tstore(0, 1) }
        (bool ok,) = msg.sender.call("");
        require(ok);
        assembly { tstore(0, 0) }
    }

    function b() external {
        bool isUp;
        assembly { isUp := tload(0) }
        seen = isUp;
    }
}

contract Stipend is Gap {
    function a() external payable {
        first = !first;
        payable(msg.sender).transfer(msg.value);
        second = !second;
    }

    function b() external { look(); }
}

/// It takes a call back within a call back.
contract Deep is Gap {
    uint256 depth;

    function a() external {
        depth++;
        if (depth == 3) seen = true;
        (bool ok,) = msg.sender.call("");
        require(ok);
        depth--;
    }
}

interface Oracle {
    function price() external view returns (uint256);
}

contract Trusting is Gap {
    function a(Oracle oracle) external { seen = oracle.price() == 42; }
}

contract Borrowing is Gap {
    function a(address code) external {
        (bool ok,) = code.delegatecall("");
        require(ok);
    }
}

abstract contract Unseen {
    Gap gap;
    function invariant_unseen() external view { assert(gap.agrees() && !gap.seen()); }
}

contract True_WhollyLocked is Unseen { function setUp() external { gap = new WhollyLocked(); } }
contract True_TransientlyLocked is Unseen { function setUp() external { gap = new TransientlyLocked(); } }
contract True_Stipend is Unseen { function setUp() external { gap = new Stipend(); } }
contract False_PartlyLocked is Unseen { function setUp() external { gap = new PartlyLocked(); } }
contract False_TransientlyOpen is Unseen { function setUp() external { gap = new TransientlyOpen(); } }
contract False_Deep is Unseen { function setUp() external { gap = new Deep(); } }
contract False_Trusting is Unseen { function setUp() external { gap = new Trusting(); } }
contract False_Borrowing is Unseen { function setUp() external { gap = new Borrowing(); } }
