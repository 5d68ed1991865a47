// SPDX-License-Identifier: MIT
pragma solidity ^0.8.24;

import {Twins} from "./Twins.sol";

abstract contract Random is Twins {
    function test_bits(uint8) public view {
        assert(vm.randomUint(8) < (twin() ? 200 : 256));
    }

    function test_range(uint64 least) public view {
        uint256 x = vm.randomUint(least, uint256(least) + 3);
        assert(x >= least && x - least <= (twin() ? 2 : 3));
    }

    function test_signed(uint8) public view {
        int256 x = vm.randomInt(8);
        assert(x <= 127 && x >= (twin() ? int256(0) : -128));
    }

    function test_drawsAreIndependent(uint8) public view {
        (address a, address b) = (vm.randomAddress(), vm.randomAddress());
        assert(a == (twin() ? b : a));
    }

    function test_bytes(uint8) public view {
        bytes memory data = vm.randomBytes(40);
        assert(data.length == 40 && (!twin() || data[39] == vm.randomBytes4()[0]));
    }

    function test_arbitraryStorage(uint256 x) public {
        vm.setArbitraryStorage(address(target));
        uint256 first = target.value();
        assert(target.creator() == address(this) && target.value() == (twin() ? 0 : first));
        target.set(x);
        assert(target.value() == x);
    }

    function test_overwrittenStorage(uint8) public {
        vm.setArbitraryStorage(address(target), twin());
        assert(target.creator() == address(this));
    }
}

contract RandomTrue is Random {}

contract RandomFalse is Random {
    function twin() internal pure override returns (bool) {
        return true;
    }
}
