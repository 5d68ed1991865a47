// SPDX-License-Identifier: MIT
pragma solidity ^0.8.0;

import {VeriSol} from "../../examples/annotations/VeriSol.sol";

// Assembly gets round what the annotations watch, so nothing is proved.
contract EndsEarly {
    uint256 x;

    function set() external {
        VeriSol.Ensures(x == 0); // unknown
        x = 1;
        assembly { stop() }
    }
}

contract StoresAnywhere {
    mapping(address => uint256) held;

    function invariants() private view {
        VeriSol.ContractInvariant(VeriSol.SumMapping(held) == 0); // unknown
    }

    function poke(uint256 slot) external {
        assembly { sstore(slot, 1) }
    }
}
