// SPDX-License-Identifier: BSD-3-Clause
pragma solidity ^0.8.26;

interface Vm {
    function deal(address account, uint256 balance) external;
    function prank(address sender) external;
}

Vm constant vm = Vm(0x7109709ECfa91a80626fF3989D68f67F5b1DD12D);

struct Selection {
    address target;
    bytes4[] selectors;
}

function only(address account) pure returns (address[] memory accounts) {
    accounts = new address[](1);
    accounts[0] = account;
}

function only(address target, bytes4 selector) pure returns (Selection[] memory selections) {
    selections = new Selection[](1);
    selections[0] = Selection(target, new bytes4[](1));
    selections[0].selectors[0] = selector;
}
