// SPDX-License-Identifier: MIT
pragma solidity ^0.8.0;

import {VeriSol} from "../../examples/annotations/VeriSol.sol";

contract CallsBack {
    bool isLocked;
    uint256 guarded;
    uint256 open;
    uint256 inside;

    function invariants() private view {
        VeriSol.ContractInvariant(inside == 0 && !isLocked); // proved
    }

    function locked() external {
        VeriSol.Ensures(guarded == VeriSol.Old(guarded) + 1); // proved
        VeriSol.Ensures(open == VeriSol.Old(open)); // violated
        require(!isLocked);
        (isLocked, inside) = (true, 1);
        (bool isDone,) = msg.sender.call("");
        require(isDone);
        (isLocked, inside) = (false, 0);
        guarded += 1;
    }

    function bump() external {
        open += 1;
    }

    // Only a call back sees that.
    function look() external view {
        assert(inside == 0); // violated
    }
}
