// SPDX-License-Identifier: MIT
pragma solidity ^0.8.24;

import {Twins} from "./Twins.sol";

abstract contract Internal is Twins {
    function test_ownRevert(uint8) public {
        vm.expectRevert(bytes("no"));
        revert(twin() ? "yes" : "no");
    }
}

/// forge-config: default.allow_internal_expect_revert = true
contract InternalTrue is Internal {}

/// forge-config: default.allow_internal_expect_revert = true
contract InternalFalse is Internal {
    function twin() internal pure override returns (bool) {
        return true;
    }
}
