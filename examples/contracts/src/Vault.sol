// SPDX-License-Identifier: BSD-3-Clause
pragma solidity ^0.8.20;

abstract contract Savings {
    uint256 public owed;
    mapping(address => uint256) public balanceOf;

    function deposit() external payable {
        balanceOf[msg.sender] += msg.value;
        owed += msg.value;
    }

    function pay(uint256 amount) internal {
        (bool paid,) = msg.sender.call{value: amount}("");
        require(paid, "not paid");
    }

    function close() internal returns (uint256 amount) {
        amount = balanceOf[msg.sender];
        balanceOf[msg.sender] = 0;
        owed -= amount;
    }
}

/// Pays before it closes the account, so the payee can call back and be paid again.
contract BuggyVault is Savings {
    function withdraw() external {
        pay(balanceOf[msg.sender]);
        close();
    }
}

contract Vault is Savings {
    function withdraw() external {
        pay(close());
    }
}
