// SPDX-License-Identifier: MIT
pragma solidity ^0.8.24;

import {Twins} from "./Twins.sol";

abstract contract Assertions is Twins {
    function test_truth(uint8 x) public pure {
        vm.assertFalse(x > 255, "a byte");
        vm.assertTrue(skewed(x) == x);
    }

    function test_equalWords(uint256 x, address a, bool b) public pure {
        vm.assertEq(a, a);
        vm.assertEq(b, b, "a message");
        vm.assertEq(bytes32(x), bytes32(skewed(x)));
    }

    function test_unequal(int256 x) public pure {
        vm.assertNotEq(x, twin() ? x : ~x);
    }

    function test_unsignedOrder(uint128 x) public pure {
        vm.assertLe(uint256(x), x);
        vm.assertGe(uint256(x), x);
        vm.assertGt(2 ** 255, uint256(x));
        vm.assertLt(uint256(x), uint256(x) + (twin() ? 0 : 1));
    }

    function test_signedOrder(uint64 x) public pure {
        int256 negative = -1 - int256(uint256(x));
        if (twin()) vm.assertLt(uint256(negative), 0);
        else vm.assertLtDecimal(negative, 0, 18);
    }

    function test_equalBytes(bytes memory data) public pure {
        vm.assertNotEq(string(data), string.concat(string(data), "!"));
        vm.assertEq(data, twin() ? bytes.concat(data, "!") : data);
    }

    function test_equalArrays(uint256 x, uint256 y) public pure {
        (uint256[] memory left, uint256[] memory right) = (new uint256[](2), new uint256[](2));
        (left[0], left[1], right[0], right[1]) = (x, y, x, skewed(y));
        vm.assertNotEq(left, new uint256[](3));
        vm.assertEq(left, right);
    }

    function test_equalArraysOfBytes(uint256 x) public pure {
        (bytes[] memory left, bytes[] memory right) = (new bytes[](2), new bytes[](2));
        (left[1], right[1]) = (abi.encode(x), abi.encode(skewed(x)));
        vm.assertEq(left, right);
    }

    function test_absoluteDifference(int64 x) public pure {
        vm.assertApproxEqAbs(int256(x) - 3, int256(x) + 2, twin() ? 4 : 5);
    }

    function test_relativeDifference(uint64 x) public pure {
        vm.assertApproxEqRel(uint256(0), 0, 0);
        vm.assertApproxEqRel(int256(-4), -3, 333333333333333333);
        vm.assertApproxEqRel(11 * (uint256(x) + 1), 10 * (uint256(x) + 1), twin() ? 0.1e18 - 1 : 0.1e18);
    }

    function mustDiffer(uint256 x) external pure {
        vm.assertNotEq(x, x);
    }

    function test_caughtAssertionPasses(uint256 x) public view {
        (bool ok,) = address(this).staticcall(abi.encodeCall(this.mustDiffer, (x)));
        require(ok || !twin());
    }

    function test_failureFlag(uint8) public {
        vm.store(address(vm), "failed", bytes32(skewed(0)));
    }

    function test_invalidOpcode(uint8) public {
        vm.etch(ALICE, twin() ? bytes(hex"fe") : bytes(hex"00"));
        target.relay(ALICE, "");
    }
}

contract AssertionsTrue is Assertions {}

contract AssertionsFalse is Assertions {
    function twin() internal pure override returns (bool) {
        return true;
    }
}
