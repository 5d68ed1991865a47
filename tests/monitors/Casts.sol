// SPDX-License-Identifier: BSD-3-Clause
pragma solidity >=0.8.20;

// Checked arithmetic whose result is then cut on purpose.
contract Casts {
    uint256 kept;

    function cut(uint256 a, uint256 b) external {
        kept = uint8(a + b);
        kept += (a * b) & 0xff;
    }

    function silentCuts() external {
        this.cut(200, 100);
    }
}
