// SPDX-License-Identifier: BSD-3-Clause
pragma solidity ^0.8.24;

contract Bank {
    mapping(address => uint256) public credit;

    function grant(uint256 base, uint256 bonus) external {
        unchecked { credit[msg.sender] = base + bonus; }
    }

    function grantChecked(uint256 base, uint256 bonus) external {
        credit[msg.sender] = base + bonus;
    }

    function withdraw() external {
        (bool isPaid,) = msg.sender.call("");
        require(isPaid);
        credit[msg.sender] = 0;
    }

    function audit() external view {
        assert(credit[msg.sender] > 0);
    }

    function tryAudit() external {
        try this.audit() {} catch {}
    }
}

contract Thief {
    bool hasReturned;

    function rob() external {
        new Bank().withdraw();
    }

    fallback() external {
        if (hasReturned) return;
        hasReturned = true;
        Bank(msg.sender).withdraw();
    }
}

contract BankTest {
    Bank bank = new Bank();

    function check_grant(uint256 base, uint256 bonus) external {
        bank.grant(base, bonus);
    }

    function check_grantSmall(uint128 base, uint128 bonus) external {
        bank.grant(base, bonus);
    }

    function check_grantChecked(uint256 base, uint256 bonus) external {
        bank.grantChecked(base, bonus);
    }
}
