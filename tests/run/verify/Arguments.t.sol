// SPDX-License-Identifier: BSD-3-Clause
pragma solidity ^0.8.0;

import {vm} from "./Vm.sol";

contract Echo {
    function echo(bytes calldata data) external pure returns (bytes memory) {
        return data;
    }

    function join(string memory a, string memory b) external pure returns (string memory) {
        return string.concat(a, b);
    }
}

/// Arguments of every kind, and memory at unknown places. `slip` is 0 in the true twin, and 1 in the false one.
abstract contract Arguments {
    struct Order {
        address buyer;
        bytes note;
        int8 change;
    }

    enum Colour {
        Red,
        Green
    }

    Echo other = new Echo();

    function slip() internal pure virtual returns (uint8);

    function check_bytesComeBack(bytes memory data) public view {
        assert(keccak256(other.echo(data)) == keccak256(data) && (slip() == 0 || data.length != 100));
    }

    function check_stringsJoin(string memory a, string memory b) public view {
        assert(bytes(other.join(a, b)).length >= bytes(a).length + slip());
    }

    function check_bytesAgreeWithWords(bytes calldata data) public pure {
        assert(uint8(abi.decode(data[4:], (uint256))) == uint8(data[35 - slip()]));
    }

    function check_structsSurviveEncoding(Order memory order) public pure {
        Order memory copy = abi.decode(abi.encode(order), (Order));
        assert(copy.note.length == order.note.length && int16(copy.change) >= int16(uint16(slip())) - 128);
    }

    function check_writesHitOneItem(uint256[5] memory items, uint256 i, uint256 j, uint256 item) public pure {
        uint256 old = items[j];
        items[i] = item;
        assert(items[j] == (i == j + slip() ? item : old));
    }

    function check_newArraysAreZero(uint256 length, uint256 i, uint256 j) public pure {
        uint256[] memory items = new uint256[](length);
        items[i] = 7;
        assert(items[j] == 0 || i == j + slip());
    }

    function check_wordsOverlap(uint16 place, uint256 word) public pure {
        vm.assume(place >= 0x200);
        uint256 shifted;
        assembly {
            mstore(place, word)
            shifted := mload(add(place, 1))
        }
        assert(shifted == word << (8 + slip()));
    }

    function test_itemsAreWellFormed(address[] calldata holders, uint256 index) public pure {
        vm.assume(index < holders.length + slip());
        holders[index];
    }

    function test_enumsAreMembers(Colour colour) public pure {
        require(uint8(colour) + slip() < 2);
    }
}

contract ArgumentsTrue is Arguments {
    function slip() internal pure override returns (uint8) {
        return 0;
    }
}

contract ArgumentsFalse is Arguments {
    function slip() internal pure override returns (uint8) {
        return 1;
    }
}
