// SPDX-License-Identifier: BSD-3-Clause
pragma solidity ^0.8.0;

interface Vm {
    function assume(bool condition) external pure;
    function ffi(string[] calldata command) external returns (bytes memory);
}

Vm constant vm = Vm(address(uint160(uint256(keccak256("hevm cheat code")))));
