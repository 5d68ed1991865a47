// SPDX-License-Identifier: BSD-3-Clause
pragma solidity ^0.8.20;

import {BuggyDeposits, Deposits, IncrementalTree} from "../src/Deposits.sol";

abstract contract DepositProperties {
    IncrementalTree tree;

    /// The root is that of the whole tree whose first leaves are the hashes of the records.
    function check_rootHoldsTheRecords(bytes32[3] calldata words, bytes calldata record) external {
        bytes memory first = abi.encodePacked(words[0], words[1], bytes16(words[2]));
        tree.deposit(first);
        tree.deposit(record);

        bytes32 node = keccak256(abi.encode(keccak256(first), keccak256(record)));
        bytes32 empty;
        for (uint256 height = 1; height < 8; height++) {
            empty = keccak256(abi.encode(empty, empty));
            node = keccak256(abi.encode(node, empty));
        }
        assert(tree.root() == node);
    }
}

contract BuggyDepositsTest is DepositProperties {
    function setUp() external {
        tree = new BuggyDeposits();
    }
}

contract DepositsTest is DepositProperties {
    function setUp() external {
        tree = new Deposits();
    }

    /// As with any invariant, this also shows that no call reaches the tree's `assert(false)`.
    function invariant_neverOverflows() external view {
        assert(tree.count() < 2 ** 8);
    }
}
