// SPDX-License-Identifier: MIT
pragma solidity ^0.8.0;

import {VeriSol} from "../../examples/annotations/VeriSol.sol";

contract Loops {
    function catchUp(uint64 start) external pure {
        (uint256 leader, uint256 chaser) = (start, 0);
        while (chaser < 2 * uint256(start)) {
            VeriSol.Invariant(leader == (chaser <= start ? start : chaser)); // proved
            chaser += 1;
            if (chaser > start) leader += 1;
        }
        assert(leader == 2 * uint256(start)); // proved
    }

    function count(uint256 n) external pure {
        uint256 done;
        for (uint256 left = n; left != 0; left--) {
            VeriSol.Invariant(left + done == n); // proved
            VeriSol.Invariant(left > 0); // violated
            done++;
        }
    }

    function once(uint256 n) external pure {
        uint256 i;
        do {
            VeriSol.Invariant(i == 0 || i < n); // proved
            VeriSol.Invariant(i < 2); // violated
            i++;
        } while (i < n);
    }
}
