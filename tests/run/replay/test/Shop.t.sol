// SPDX-License-Identifier: BSD-3-Clause
pragma solidity ^0.8.0;

import {Shop} from "../src/Shop.sol";

interface Vm {
    function assertEq(uint256 left, uint256 right) external pure;
    function assume(bool condition) external pure;
    function expectRevert(bytes calldata data) external;
    function prank(address sender) external;
    function randomUint() external returns (uint256);
}

interface Svm {
    function createUint256(string calldata label) external pure returns (uint256);
    function enableSymbolicStorage(address account) external;
}

Vm constant vm = Vm(address(uint160(uint256(keccak256("hevm cheat code")))));
Svm constant svm = Svm(address(uint160(uint256(keccak256("svm cheat code")))));

contract ShopTest {
    Shop shop;

    function setUp() public {
        shop = new Shop(3);
    }

    function check_totalIsNot21(uint32 count) public {
        vm.prank(address(0xa11ce));
        uint256 total = shop.order(count);
        assert(total != 21);
    }

    function check_totalIsSmall(uint32 count) public {
        assert(shop.order(count) < 28);
    }

    function check_nineIsRefused(uint32 count) external {
        vm.assume(count >= 9);
        vm.expectRevert(abi.encodeWithSelector(Shop.TooMany.selector, count));
        shop.order(count);
    }

    function test_neverReverts(uint32 count) public {
        vm.assume(count < 11);
        shop.order(count);
    }

    function check_runnerAsserts(bool twice) public pure {
        same(twice ? 2 : 1, 1);
    }

    function same(uint256 left, uint256 right) private pure {
        vm.assertEq(left, right);
    }
}

contract Arguments {
    enum Size { Small, Large }

    struct Parcel {
        Size size;
        int8[2] corner;
        bytes3 code;
    }

    function check_nested(Parcel calldata parcel, address[] calldata owners, bytes calldata data) external pure {
        vm.assume(parcel.size == Size.Large && parcel.corner[0] == -128 && parcel.corner[1] == 7 && parcel.code == "abc");
        vm.assume(owners.length == 1 && owners[0] == address(5));
        assert(data.length != 1 || data[0] != 0xff);
    }

    function check_text(string calldata text) external pure {
        assert(bytes(text).length != 1 || bytes(text)[0] != '"');
    }

    function check_notText(string calldata text) external pure {
        assert(bytes(text).length != 1 || bytes(text)[0] != 0xff);
    }

    function check_twice(uint8 small) external pure {
        assert(small != 1);
    }

    function check_twice(uint256 large) external pure {
        assert(large != type(uint256).max);
    }
}

contract Meter {
    uint256 public reading;
}

contract Arbitrary {
    uint256 first = svm.createUint256("x");
    Meter meter;

    function setUp() public {
        meter = new Meter();
        svm.enableSymbolicStorage(address(meter));
    }

    function check_values() public view {
        uint256 second = svm.createUint256("x");
        assert(first != 4 || second != 5 || meter.reading() != 6);
    }

    function check_random() public {
        assert(vm.randomUint() != 8);
    }
}
