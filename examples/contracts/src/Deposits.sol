// SPDX-License-Identifier: BSD-3-Clause
pragma solidity ^0.8.20;

/// A Merkle tree that is filled from the left, of which only one node at each height is kept.
abstract contract IncrementalTree {
    uint256 constant HEIGHT = 8;
    /// A validator's key of 48 bytes, and 32 that say who may withdraw.
    uint256 constant RECORD_SIZE = 80;

    uint256 public count;
    /// At each height, the last subtree that was completed as a left child.
    bytes32[HEIGHT] left;

    function deposit(bytes calldata record) external virtual;

    function root() external view returns (bytes32 node) {
        bytes32 empty;
        for (uint256 height; height < HEIGHT; height++) {
            node = (count >> height) % 2 == 1 ? join(left[height], node) : join(node, empty);
            empty = join(empty, empty);
        }
    }

    function append(bytes32 node) internal {
        require(count < 2 ** HEIGHT - 1, "the tree is full");
        uint256 size = ++count;
        for (uint256 height; height < HEIGHT; height++) {
            if (size % 2 == 1) {
                left[height] = node;
                return;
            }
            node = join(left[height], node);
            size /= 2;
        }
        assert(false);
    }

    /// Hashes a record where it lies in the calldata, which reads as zeros past its end.
    function leaf(bytes calldata record) internal pure returns (bytes32 hash) {
        assembly ("memory-safe") {
            let free := mload(0x40)
            calldatacopy(free, record.offset, RECORD_SIZE)
            hash := keccak256(free, RECORD_SIZE)
        }
    }

    function join(bytes32 first, bytes32 second) private pure returns (bytes32) {
        return keccak256(abi.encode(first, second));
    }
}

/// Takes a record of any size, and so puts a leaf in the tree that is not that of the record.
contract BuggyDeposits is IncrementalTree {
    function deposit(bytes calldata record) external override {
        append(leaf(record));
    }
}

contract Deposits is IncrementalTree {
    function deposit(bytes calldata record) external override {
        require(record.length == RECORD_SIZE, "not a record");
        append(leaf(record));
    }
}
