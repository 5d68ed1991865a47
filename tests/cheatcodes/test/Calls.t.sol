// SPDX-License-Identifier: MIT
pragma solidity ^0.8.24;

import {Target, Twins} from "./Twins.sol";

abstract contract Calls is Twins {
    function test_expectCall(uint256 x) public {
        vm.expectCall(address(target), abi.encodeCall(Target.set, (skewed(x))));
        target.relay(address(target), abi.encodeCall(Target.set, (x)));
    }

    function test_expectCallWithValue(uint64 amount) public {
        vm.expectCall(address(target), skewed(amount), abi.encodePacked(Target.set.selector));
        target.set{value: amount}(1);
    }

    function test_expectCallTwice(uint256 x) public {
        vm.expectCall(address(target), abi.encodeCall(Target.set, (x)));
        vm.expectCall(address(target), abi.encodeCall(Target.set, (x)));
        target.set(x);
        target.set(skewed(x));
    }

    function test_expectCallCountIsExact(uint256 x) public {
        vm.expectCall(address(target), abi.encodePacked(Target.set.selector), twin() ? 1 : 2);
        target.set(x);
        target.set(x);
    }

    function test_mockCall(uint128 x, uint128 y, uint256 result) public {
        vm.mockCall(address(target), abi.encodeCall(Target.double, (x)), abi.encode(result));
        claim(target.double(y) == (x == y ? result : 2 * uint256(y)) && target.double(x) == result);
    }

    function test_longerPrefixWins(uint128 x) public {
        vm.mockCall(address(target), abi.encodeCall(Target.double, (x)), abi.encode(1));
        vm.mockCall(address(target), Target.double.selector, abi.encode(2));
        claim(target.double(x) == 1 && target.double(~x) == 2);
    }

    function test_newerMockWins(uint128 x) public {
        vm.mockCall(address(target), Target.double.selector, abi.encode(1));
        vm.mockCall(address(target), Target.double.selector, abi.encode(2));
        claim(target.double(x) == 2);
    }

    function test_mockWithValue(uint128 x) public {
        vm.mockCall(address(target), 5, Target.double.selector, abi.encode(1));
        vm.mockCall(address(target), Target.double.selector, abi.encode(2));
        claim(target.double{value: 5}(x) == 1 && target.double(x) == 2 && address(target).balance == 5);
    }

    function test_mockOfEmptyAccount(uint32 who, uint256 result) public {
        vm.mockCall(spare(who), abi.encodeWithSignature("value()"), abi.encode(result));
        claim(Target(spare(who)).value() == result && spare(who).code.length == 1);
    }

    function test_mockCalls(uint256 x, uint256 y) public {
        bytes[] memory outputs = new bytes[](2);
        (outputs[0], outputs[1]) = (abi.encode(x), abi.encode(y));
        vm.mockCalls(address(target), abi.encodeWithSignature("value()"), outputs);
        claim(target.value() == x && target.value() == y && target.value() == y);
    }

    function test_mockCallRevert(uint256 x) public {
        vm.mockCallRevert(address(target), Target.set.selector, abi.encode(x));
        vm.expectRevert(abi.encode(skewed(x)));
        target.set(1);
    }

    function test_clearMockedCalls(uint128 x) public {
        vm.mockCall(address(target), Target.double.selector, abi.encode(1));
        vm.clearMockedCalls();
        claim(target.double(x) == 2 * uint256(x));
    }
}

contract CallsTrue is Calls {}

contract CallsFalse is Calls {
    function twin() internal pure override returns (bool) {
        return true;
    }
}
