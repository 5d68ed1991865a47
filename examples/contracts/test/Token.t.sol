// SPDX-License-Identifier: BSD-3-Clause
pragma solidity ^0.8.20;

import {BuggyToken, Ledger, Token} from "../src/Token.sol";

abstract contract TokenProperties {
    address constant ALICE = address(0xA11CE);
    address constant BOB = address(0xB0B);
    Ledger token;

    /// What `targetSender` would set, in a test that inherits from forge-std.
    function targetSenders() external pure returns (address[] memory senders) {
        senders = new address[](2);
        (senders[0], senders[1]) = (ALICE, BOB);
    }

    function invariant_noTokenIsMade() external view {
        assert(token.balanceOf(ALICE) + token.balanceOf(BOB) <= token.totalSupply());
    }
}

contract BuggyTokenTest is TokenProperties {
    function setUp() external {
        token = new BuggyToken(ALICE, 1000);
    }
}

contract TokenTest is TokenProperties {
    function setUp() external {
        token = new Token(ALICE, 1000);
    }
}
