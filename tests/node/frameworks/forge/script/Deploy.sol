// SPDX-License-Identifier: BSD-3-Clause
pragma solidity ^0.8.26;

import {Token} from "../contracts/Token.sol";

interface Vm {
    function startBroadcast() external;
}

contract Deploy {
    Vm constant vm = Vm(address(uint160(uint256(keccak256("hevm cheat code")))));

    function run(address payee) external {
        vm.startBroadcast();
        new Token(1000).transfer(payee, 30);
        new Token{salt: 0}(5);
    }

    function overspend(Token token) external {
        vm.startBroadcast();
        token.transfer(address(1), 971);
    }
}
