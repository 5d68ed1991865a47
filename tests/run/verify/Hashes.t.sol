// SPDX-License-Identifier: BSD-3-Clause
pragma solidity ^0.8.0;

import {vm} from "./Vm.sol";

contract Store {
    mapping(address => uint256) public credit;
    uint256[] public list;
    mapping(string => uint256) public named;

    /// The optimiser works this slot out, so no run computes its hash.
    constructor() {
        credit[address(0xdead)] = 7;
    }

    function give(address holder, uint256 amount) external {
        credit[holder] = amount;
    }

    function push(uint256 item) external {
        list.push(item);
    }

    function name(string calldata key, uint256 value) external {
        named[key] = value;
    }
}

contract Tagged {
    uint256 public immutable tag;

    constructor(uint256 tag_) {
        tag = tag_;
    }
}

contract HashesTrue {
    Store store = new Store();

    function check_foldedSlots(address holder) public view {
        assert(store.credit(holder) == 0 || holder == address(0xdead));
    }

    function check_arraysMissMappings(address holder, uint256 amount) public {
        store.give(holder, amount);
        store.push(1);
        assert(store.credit(holder) == amount);
    }

    function check_stringKeys(string memory key, string memory other) public {
        vm.assume(bytes(key).length != bytes(other).length);
        store.name(key, 1);
        assert(store.named(other) == 0);
    }

    function check_spelledOut(uint256 guess) public pure {
        assert(keccak256(abi.encode(guess)) != 0x7e1c2a9b4f3d5e6a8c0b1d2f3e4a5b6c7d8e9fa0b1c2d3e4f5a6b7c8d9e0f1a2);
    }

    function check_hashPlusKey(uint256 a, uint256 b) public pure {
        unchecked {
            assert(a == b || uint256(keccak256(abi.encode(a))) + a != uint256(keccak256(abi.encode(b))) + b);
        }
    }

    function check_saltedAddresses(bytes32 salt, bytes32 other, uint256 tag) public {
        vm.assume(salt != other);
        assert(new Tagged{salt: salt}(tag).tag() == tag);
        try new Tagged{salt: other}(tag) {}
        catch {
            assert(false);
        }
    }

    function check_highPrefixes(uint8 tail) public pure {
        assert(keccak256(abi.encodePacked(bytes1(0xff), tail)) != keccak256("\xff\x07") || tail == 7);
    }

    function check_precompiles(bytes memory a, bytes memory b) public pure {
        assert(a.length == b.length || sha256(a) != sha256(b));
    }
}

contract HashesFalse {
    Store store = new Store();

    function check_foldedSlots(address holder) public view {
        assert(store.credit(holder) == 0);
    }

    function check_arraysMissMappings(uint256 index) public pure {
        unchecked {
            assert(uint256(keccak256(abi.encode(1))) + index != uint256(keccak256(abi.encode(address(5), 0))));
        }
    }

    function check_stringKeys(string memory key, string memory other) public {
        vm.assume(bytes(key).length > 2);
        store.name(key, 1);
        assert(store.named(other) == 0);
    }

    /// That is the hash of 1.
    function check_spelledOut(uint256 guess) public pure {
        assert(keccak256(abi.encode(guess)) != 0xb10e2d527612073b26eecdfd717e6a320cf44b4afac2b0732d9fcbe2b7fa0cf6);
    }

    function check_hashPlusKey(uint256 a, uint256 b, uint256 offset) public pure {
        unchecked {
            assert(a == b || uint256(keccak256(abi.encode(a))) + offset != uint256(keccak256(abi.encode(b))));
        }
    }

    function check_saltedAddresses(bytes32 salt, uint256 tag) public {
        new Tagged{salt: bytes32(uint256(5))}(1);
        try new Tagged{salt: salt}(tag) {}
        catch {
            assert(false);
        }
    }

    function check_highPrefixes(uint8 tail) public pure {
        assert(keccak256(abi.encodePacked(bytes1(0xff), tail)) != keccak256("\xff\x07"));
    }

    function check_precompiles(bytes memory a, bytes memory b) public pure {
        assert(a.length != b.length || sha256(a) != sha256(b));
    }
}

/// It is false, though the optimiser leaves no trace of the inner slot.
contract FoldedTwice {
    mapping(address => mapping(bytes32 => bool)) roles;

    function check_highKey(address holder) public {
        roles[address(0xdead)][~bytes32(0)] = true;
        assert(!roles[holder][~bytes32(0)]);
    }
}
