// SPDX-License-Identifier: BSD-3-Clause
pragma solidity ^0.8.0;

import {vm} from "./Vm.sol";

contract Verdicts {
    function check_average(uint128 a, uint128 b) public pure {
        assert((uint256(a) + b) / 2 <= (a > b ? a : b));
    }

    function check_nested(bytes[] calldata items) public pure {
        assert(items.length < 3);
    }

    function check_never(uint256 x) public pure {
        vm.assume(x < 1 && x > 2);
    }

    function check_runsAProgram() public {
        vm.ffi(new string[](0));
    }

    function prove_revertsAreDiscarded(uint8 x) public pure {
        require(x != 42, "not that one");
    }

    function test_revertsFail(uint8 x) public pure {
        require(x != 42, "not that one");
    }

    function test_withNoParametersIsLeftToForge() public pure {
        assert(false);
    }
}

contract Counter {
    uint256 count;

    function bump() external {
        count++;
    }
}

contract Gas {
    Counter counter = new Counter();

    function check_isEnough(uint16 offer) public {
        vm.assume(offer == 1000);
        (bool succeeded,) = address(counter).call{gas: offer}(abi.encodeCall(Counter.bump, ()));
        assert(succeeded);
    }
}

contract BrokenSetUp {
    function setUp() public pure {
        revert("no such token");
    }

    function check_anything() public {}
}
