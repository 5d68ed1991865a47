// SPDX-License-Identifier: BSD-3-Clause
pragma solidity ^0.8.26;

contract Layout {
    struct Note { bool done; string text; }

    address owner;
    uint64 stamp;
    uint256[] items;
    mapping(string => uint256) scores;

    function echo(Note calldata note, int8[2] calldata pair, bytes[] calldata parts)
        external pure returns (bytes[] memory, int8, string memory)
    {
        return (parts, pair[1], note.text);
    }

    function measure(bytes memory data) external pure returns (uint256, bytes32) {
        return (data.length, keccak256(data));
    }

    function read(uint256 index) external view returns (uint64, uint256, uint256) {
        return (stamp, items[index], scores["best"]);
    }

    function scale(uint256 a, uint256 b) external payable returns (uint256) {
        return a * b / b + msg.value;
    }
}
