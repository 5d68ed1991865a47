// SPDX-License-Identifier: MIT
pragma solidity ^0.8.0;

import {VeriSol} from "./VeriSol.sol";

/// Members pay in, and may take out what they have paid.
abstract contract Shares {
    mapping(address => uint256) public credit;

    function invariants() private view {
        VeriSol.ContractInvariant(address(this).balance >= VeriSol.SumMapping(credit));
    }

    function join() external payable {
        credit[msg.sender] += msg.value;
    }

    function pay(uint256 amount) internal {
        (bool isPaid,) = msg.sender.call{value: amount}("");
        require(isPaid);
    }
}

/// It pays first, so a member can come back for more.
contract BuggyFund is Shares {
    function leave() external {
        pay(credit[msg.sender]);
        credit[msg.sender] = 0;
    }
}

contract Fund is Shares {
    function leave() external {
        uint256 amount = credit[msg.sender];
        credit[msg.sender] = 0;
        pay(amount);
    }
}
