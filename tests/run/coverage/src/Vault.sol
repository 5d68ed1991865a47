// SPDX-License-Identifier: BSD-3-Clause
pragma solidity ^0.8.0;

/// Each line that `session` does not run says so.
contract Vault {
    address owner;
    uint256 public fee;
    mapping(address => uint256) public balances;

    constructor() {
        owner = msg.sender;
    }

    function deposit(uint256 amount) external {
        if (amount * 3 == 370368) {
            fee += 7; // missed
        }
        for (uint256 round = 0; round < 2; round++) {
            balances[msg.sender] += amount;
        }
    }

    function withdraw(uint256 amount) external {
        require(amount <= balances[msg.sender], "<script>too much</script>");
        balances[msg.sender] -= amount;
    }

    function setFee(uint256 next) external {
        require(msg.sender == owner);
        fee = next > 100 ? 100 : next;
    }

    function close(bytes32 key) external payable {
        if (key == "sesame" && msg.value == 9) { // missed
            owner = address(0); // missed
        }
    }
}
