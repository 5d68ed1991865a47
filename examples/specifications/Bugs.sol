// SPDX-License-Identifier: BSD-3-Clause
pragma solidity ^0.8.20;

import {Token} from "./Token.sol";

/// Both balances are read before either is written, so a transfer to oneself makes tokens.
contract SelfTransfer is Token(0) {
    function move(address from, address to, uint256 amount) internal override {
        (balanceOf[from], balanceOf[to]) = (balanceOf[from] - amount, balanceOf[to] + amount);
    }
}

contract ForgetfulBurn is Token(0) {
    function burn(uint256 amount) external override {
        balanceOf[msg.sender] -= amount;
    }
}

contract WrappingSupply is Token(0) {
    function issue(address to, uint256 amount) internal override {
        balanceOf[to] += amount;
        unchecked {
            totalSupply += amount;
        }
    }
}

contract HiddenPremine is Token(0) {
    constructor() {
        balanceOf[msg.sender] = 1;
    }
}

contract OpenMint is Token(0) {
    function mint(address to, uint256 amount) external override {
        issue(to, amount);
    }
}

contract WrongAllowance is Token(0) {
    function spend(address from, uint256 amount) internal override {
        allowance[msg.sender][from] -= amount;
    }
}
