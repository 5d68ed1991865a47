// SPDX-License-Identifier: MIT
pragma solidity ^0.8.24;

import {Twins} from "./Twins.sol";

abstract contract Keys is Twins {
    uint256 private constant ORDER = 0xFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFEBAAEDCE6AF48A03BBFD25E8CD0364141;

    function key(uint128 x) private pure returns (uint256) {
        return uint256(x) + 1;
    }

    function test_knownKey(uint8) public pure {
        (uint8 v, bytes32 r, bytes32 s) = vm.sign(1, "hash");
        claim(vm.addr(1) == 0x7E5F4552091A69125d5DfCb7b8C2659029395Bdf && ecrecover("hash", v, r, s) == vm.addr(1));
    }

    function test_recover(uint128 x, bytes32 hash) public pure {
        (uint8 v, bytes32 r, bytes32 s) = vm.sign(key(x), hash);
        address signer = ecrecover(hash, v, r, s);
        claim(signer == vm.addr(key(x)) && signer != address(0) && uint256(s) <= ORDER / 2 && (v == 27 || v == 28));
    }

    function test_mirrorImage(uint128 x, bytes32 hash) public pure {
        (uint8 v, bytes32 r, bytes32 s) = vm.sign(key(x), hash);
        claim(ecrecover(hash, 55 - v, r, bytes32(ORDER - uint256(s))) == vm.addr(key(x)));
    }

    function test_compact(uint128 x, bytes32 hash) public pure {
        (bytes32 r, bytes32 vs) = vm.signCompact(key(x), hash);
        claim(ecrecover(hash, uint8(uint256(vs) >> 255) + 27, r, vs << 1 >> 1) == vm.addr(key(x)));
    }

    function test_twoSigners(uint128 x, uint128 y, bytes32 hash) public pure {
        (uint8 v, bytes32 r, bytes32 s) = vm.sign(key(x), hash);
        vm.sign(key(y), hash);
        claim(ecrecover(hash, v, r, s) == vm.addr(key(x)));
    }

    function test_keysDiffer(uint128 x, uint128 y) public pure {
        claim((vm.addr(key(x)) == vm.addr(key(y))) == (x == y) && (vm.addr(key(x)) == vm.addr(1)) == (x == 0));
    }

    function test_badKeysAreRefused(uint8 x) public {
        (bool zero,) = address(vm).call(abi.encodeWithSignature("addr(uint256)", 0));
        (bool large,) = address(vm).call(abi.encodeWithSignature("sign(uint256,bytes32)", ORDER + x, 0));
        claim(!zero && !large);
    }
}

contract KeysTrue is Keys {}

contract KeysFalse is Keys {
    function twin() internal pure override returns (bool) {
        return true;
    }
}
