// SPDX-License-Identifier: MIT
pragma solidity ^0.8.0;

import {VeriSol} from "../../examples/annotations/VeriSol.sol";

contract Base { uint256 private immutable twin = 1; function own() external pure returns (uint256) { return twin; } }
contract Refused is Base {
    uint256 x; uint256 private immutable twin = 2;
    function f(uint256 a, address[] calldata owners) external given(other = 1) returns (uint256 result, uint256 other, bytes memory data) {
        BODY
    }

    modifier given(uint256) {
        _;
    }
}
