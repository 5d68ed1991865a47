// SPDX-License-Identifier: BSD-3-Clause
pragma solidity ^0.8.20;

import {BuggyVault, Savings, Vault} from "../src/Vault.sol";

abstract contract VaultProperties {
    Savings vault;

    function open(Savings opened) internal {
        vault = opened;
        vault.deposit{value: 10 ether}();
    }

    function invariant_solvent() external view {
        assert(address(vault).balance >= vault.owed());
    }
}

contract BuggyVaultTest is VaultProperties {
    function setUp() external {
        open(new BuggyVault());
    }
}

contract VaultTest is VaultProperties {
    function setUp() external {
        open(new Vault());
    }
}
