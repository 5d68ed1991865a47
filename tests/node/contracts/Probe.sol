// SPDX-License-Identifier: BSD-3-Clause
pragma solidity ^0.8.26;

/// Does one of each thing that a node must report.
contract Probe {
    uint256 public stored;

    event Noted(uint256 indexed value);

    function store(uint256 value) external payable {
        stored = value;
        emit Noted(value);
    }

    function refuse() external {
        emit Noted(0);
        revert("not today");
    }

    function divide(uint256 divisor) external view returns (uint256) {
        return stored / divisor;
    }

    function surroundings() external view returns (uint256, uint256, bytes32) {
        return (block.number, block.timestamp, blockhash(block.number - 1));
    }

    /// Sends a message of each kind, of which one reverts.
    function tour() external payable {
        this.store{value: msg.value}(this.stored() + 1);
        try this.refuse() {} catch {}
        (bool stores,) = address(this).delegatecall(abi.encodeCall(this.store, (7)));
        require(stores && sha256("") != 0);
        new Mayfly{salt: bytes32(block.number)}(payable(msg.sender));
    }
}

contract Mayfly {
    constructor(address payable heir) {
        selfdestruct(heir);
    }
}
