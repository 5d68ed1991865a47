// SPDX-License-Identifier: MIT
pragma solidity ^0.8.0;

import {VeriSol} from "../../examples/annotations/VeriSol.sol";

// A call that a contract makes of itself is not from outside, whoever its sender is.
contract Multicall {
    function kept(uint256 a) external pure {
        VeriSol.Requires(a > 0); // proved
    }

    function borrowed(uint256 a) external pure {
        VeriSol.Requires(a > 0); // violated
    }

    function called(uint256 a) public pure {
        VeriSol.Requires(a > 0); // violated
    }

    function all() external {
        (bool isFirstDone,) = address(this).delegatecall(abi.encodeCall(this.kept, (1)));
        (bool isNextDone,) = address(this).delegatecall(abi.encodeCall(this.borrowed, (0)));
        require(isFirstDone && isNextDone);
        this.called(0);
    }
}
