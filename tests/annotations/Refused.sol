// SPDX-License-Identifier: MIT
pragma solidity ^0.8.0;

import {VeriSol} from "../../examples/annotations/VeriSol.sol";

contract Refused {
    uint256 x;

    function f(uint256 a, address[] calldata owners) external given(other = 1) returns (uint256 result, uint256 other) {
        BODY
    }

    modifier given(uint256) {
        _;
    }
}
