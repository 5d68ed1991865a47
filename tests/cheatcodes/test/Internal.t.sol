// SPDX-License-Identifier: MIT
pragma solidity ^0.8.24;

import {Twins} from "./Twins.sol";

abstract contract Internal is Twins {
    /// forge-config: default.allow_internal_expect_revert = true
    function test_ownRevert(uint8) public {
        vm.expectRevert(bytes("no"));
        revert(twin() ? "yes" : "no");
    }
}

contract InternalTrue is Internal {}

contract InternalFalse is Internal {
    function twin() internal pure override returns (bool) {
        return true;
    }
}
